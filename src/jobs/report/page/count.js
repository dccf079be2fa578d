// The report of `count`. `data.rows` holds [word, count, documents?] by descending count, and
// `data.ranks` holds [rank, count] points over the whole vocabulary.

const noun = data.ngram > 1 ? `${data.ngram}-gram` : "word";
const chartRows = data.rows.slice(0, 20);
const cloudRows = data.rows.slice(0, 160);

function truncateLabel(text) {
  const characters = [...text];
  return characters.length > 24 ? `${characters.slice(0, 23).join("")}…` : text;
}

/** Returns `box` at the first point of a spiral where it overlaps none of `placedBoxes`, or null. */
function findFreePosition(box, placedBoxes, width, height, startAngle) {
  for (let step = 0; step < 2400; step++) {
    const radius = 0.53 * Math.sqrt(step / 2400);
    const angle = startAngle + step * 2.39996;
    const x = width * (0.5 + radius * Math.cos(angle));
    const y = height * (0.5 + radius * Math.sin(angle));
    const isInside =
      Math.abs(x - width / 2) <= (width - box.width) / 2 &&
      Math.abs(y - height / 2) <= (height - box.height) / 2;
    const overlaps = (other) =>
      Math.abs(x - other.x) < (box.width + other.width) / 2 &&
      Math.abs(y - other.y) < (box.height + other.height) / 2;
    if (isInside && !placedBoxes.some(overlaps)) return { ...box, x, y };
  }
  return null;
}

function renderWordCloud(width) {
  const height = Math.min(476, width, 120 + 18 * data.rows.length);
  const measuringContext = document.createElement("canvas").getContext("2d");
  measuringContext.font = `700 100px ${getComputedStyle(document.body).fontFamily}`;
  const [maxCount, minCount] = [cloudRows[0][1], cloudRows.at(-1)[1]];
  const maxFontSize = width / 8.5;
  const placedBoxes = [];
  const words = cloudRows.map(([word, count], index) => {
    const text = truncateLabel(word);
    const metrics = measuringContext.measureText(text);
    const weight =
      maxCount === minCount ? 0.2 : ((count - minCount) / (maxCount - minCount)) ** 0.72;
    const size = Math.min(11 + weight * (maxFontSize - 11), (85 * width) / metrics.width);
    const ascent = (metrics.actualBoundingBoxAscent * size) / 100;
    const descent = (metrics.actualBoundingBoxDescent * size) / 100;
    const box = { width: (metrics.width * size) / 100 + 7, height: ascent + descent + 5 };
    const position = findFreePosition(box, placedBoxes, width, height, index);
    if (position === null) return null;
    placedBoxes.push(position);
    const colour = index < 60 ? ["accent", "text", "warm", "cool"][index % 4] : "muted";
    return createSvg(
      "text",
      {
        x: position.x,
        y: position.y + (ascent - descent) / 2,
        "font-size": size,
        fill: `var(--${colour})`,
      },
      text,
      createSvg("title", {}, `${word}: ${formatNumber(count)}`),
    );
  });
  return createSvg(
    "svg",
    { class: "cloud", height, role: "img", "aria-label": translate("Word cloud") },
    words,
  );
}

/** Maps the values from 1 to `maxValue` logarithmically onto the pixels from `from` to `to`. */
function createLogAxis(maxValue, from, to) {
  const decades = Math.max(Math.log10(maxValue), 1);
  const stride = Math.ceil((40 * decades) / Math.abs(to - from));
  return {
    toPixel: (value) => from + ((to - from) * Math.log10(value)) / decades,
    ticks: Array.from({ length: Math.floor(decades / stride) + 1 }, (_, i) => 10 ** (i * stride)),
  };
}

function renderRankPlot(width) {
  const [height, left, right, top, bottom] = [280, 40, width - 12, 20, 240];
  const x = createLogAxis(data.ranks.at(-1)[0], left, right);
  const y = createLogAxis(data.ranks[0][1], bottom, top);
  const curve = data.ranks
    .map(([rank, count]) => `${x.toPixel(rank)},${y.toPixel(count)}`)
    .join(" ");
  const labelledPoints = x.ticks
    .filter((rank) => rank <= data.rows.length)
    .flatMap((rank) => {
      const [word, count] = data.rows[rank - 1];
      const [cx, cy] = [x.toPixel(rank), y.toPixel(count)];
      const maxLabelLength = Math.min(x.toPixel(10) - left, right - cx) / 14;
      const label = [...word].length <= maxLabelLength ? word : "";
      return [
        createSvg(
          "circle",
          { cx, cy, r: 4 },
          createSvg("title", {}, `${word}: ${formatNumber(count)}`),
        ),
        createSvg("text", { class: "label", x: cx + 7, y: cy - 9 }, label),
      ];
    });
  return createSvg(
    "svg",
    { class: "plot", height, role: "img", "aria-label": translate("Count against rank") },
    createSvg("polygon", {
      class: "area",
      points: `${left},${bottom} ${curve} ${x.toPixel(data.ranks.at(-1)[0])},${bottom}`,
    }),
    y.ticks.flatMap((count) => [
      createSvg("line", {
        class: "grid",
        x1: left,
        x2: right,
        y1: y.toPixel(count),
        y2: y.toPixel(count),
      }),
      createSvg(
        "text",
        { x: left - 8, y: y.toPixel(count) + 4, "text-anchor": "end" },
        formatCompact(count),
      ),
    ]),
    x.ticks.map((rank) =>
      createSvg(
        "text",
        { x: x.toPixel(rank), y: bottom + 18, "text-anchor": "middle" },
        formatCompact(rank),
      ),
    ),
    createSvg(
      "text",
      { x: (left + right) / 2, y: height - 2, "text-anchor": "middle" },
      translate("Rank"),
    ),
    createSvg("polyline", { class: "curve", points: curve }),
    labelledPoints,
  );
}

function renderWordTable() {
  const columns = [
    { title: "#", kind: "number faint", renderCell: (_, index) => formatNumber(index + 1) },
    { title: noun.replace("w", "W"), renderCell: ([word]) => renderUserText(word) },
    { title: "", kind: "gauge", renderCell: ([, count]) => renderBar(count, data.rows[0][1]) },
    { title: "Count", kind: "number", renderCell: ([, count]) => formatNumber(count) },
    {
      title: "Share",
      kind: "number faint",
      renderCell: ([, count]) => formatPercent(count, data.total),
    },
  ];
  if (data.rows[0].length > 2) {
    columns.push({ title: "Documents", kind: "number", renderCell: (row) => formatNumber(row[2]) });
  }
  return renderSearchableTable({
    rows: data.rows,
    columns,
    getSearchText: ([word]) => word,
    pageSize: 25,
  });
}

const renderCharts = () => [
  renderCard(
    {
      id: "top",
      title: "Most frequent",
      isHalfWidth: true,
      note: describeTruncation(chartRows.length, data.distinct, noun),
    },
    renderBarChart(chartRows),
  ),
  renderCard(
    {
      id: "cloud",
      title: "Word cloud",
      isHalfWidth: true,
      note: translate("As many of the top {0} as fit, sized by count.", cloudRows.length),
    },
    renderResponsive(renderWordCloud),
  ),
  renderCard(
    {
      id: "ranks",
      title: "Rank and frequency",
      note: translate(
        "Count against rank, both on logarithmic scales. Natural language falls in a nearly " +
          "straight line.",
      ),
    },
    renderResponsive(renderRankPlot),
  ),
  renderCard(
    {
      id: "table",
      title: "Counts",
      note: describeTruncation(data.rows.length, data.distinct, noun),
    },
    renderWordTable(),
  ),
];

const topShare = formatPercent(
  chartRows.reduce((sum, [, count]) => sum + count, 0),
  data.total,
);

renderPage(
  "Word count",
  renderTotals(
    {
      label: translate("Total {0}s", noun),
      value: data.total,
      detail: translate("{0} in the top {1}", topShare, chartRows.length),
    },
    {
      label: translate("Distinct {0}s", noun),
      value: data.distinct,
      detail: translate("{0} of the total", formatPercent(data.distinct, data.total)),
    },
    {
      label: "Seen only once",
      value: data.once,
      detail: translate("{0} of distinct {1}s", formatPercent(data.once, data.distinct), noun),
    },
    {
      label: "Files read",
      value: data.files,
      detail:
        formatByteSize(data.bytes) +
        (data.skipped ? translate(", {0} skipped", formatNumber(data.skipped)) : ""),
    },
  ),
  renderWarnings(),
  data.rows.length > 0
    ? renderCharts()
    : renderCard({
        id: "empty",
        title: "Nothing to show",
        note: translate("No {0} passed the options above.", noun),
      }),
);
