// Closed classes of Chinese characters, in simplified form.
#pragma once

#include <array>
#include <string_view>

namespace millrace::character_sets {

inline constexpr std::string_view numerals = "零〇一二三四五六七八九十百千万亿两";
inline constexpr std::string_view quantifiers = "几数多";
inline constexpr std::string_view ordinal_prefix = "第";

inline constexpr std::string_view measure_words =
    "个位名只条张件本次种类批座家所间辆艘架台部套份篇首场届项支把块片颗粒棵匹头枚封层段句双对群"
    "年天岁周米元斤吨里倍步轮期集章节代号杯瓶碗";

/// A numeral and a measure word that usually form one word with another meaning.
inline constexpr std::array<std::string_view, 10> numeral_idioms{
    "一块", "一头", "零件", "百家", "万岁", "万里", "多元", "数位", "四周", "数组"};

/// These follow a transliterated name without being part of it.
inline constexpr std::string_view generic_suffixes = "人族语国省州市县区镇村城河江湖海湾港山岛队站";

inline constexpr std::string_view common_surnames =
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕"
    "丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱"
    "戴严莫孔常汤赖萧傅阎";

/// Omits surnames that are far more frequent as function words, such as 和, 那, 从 and 都.
inline constexpr std::string_view other_surnames =
    "康易乔文施洪辛柯庄温牛樊葛邢安齐伍庞颜倪聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮纪梅童凌"
    "毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游靳欧管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项"
    "连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师仇栾隋商刁沙荣巫寇桑郎甄丛仲"
    "虞敖巩明佘池查麻苑迟邝官封谈匡鞠惠荆乐冀郁胥南班储原栗燕楚鄢劳谌奚皮粟冼蔺楼盘满闻厉伊仝区郜海"
    "阚花权强帅屠豆朴盖练廉禹井祖漆巴丰支卿国狄平计索宣晋相初门云容敬扈晁芮普阙浦戈伏鹿薄邸雍辜羊乌"
    "母裘亓修邰赫杭况宿鲜印逯隆茹诸战慕危玉银亢嵇公哈湛宾戎勾茅利於呼居揭尉冶斯元束檀衣信展阴昝智幸"
    "奉植衡富尧闭向丘荀钮庾桓嬴";

inline constexpr std::array<std::string_view, 16> compound_surnames{
    "欧阳", "司马", "上官", "诸葛", "司徒", "皇甫", "夏侯", "令狐",
    "慕容", "尉迟", "长孙", "宇文", "公孙", "端木", "独孤", "拓跋"};

}  // namespace millrace::character_sets
