// The components of both reports. Users' text only enters the page as text nodes and
// attribute values, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

function populateNode(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child !== null));
  return node;
}

const createHtml = (tag, attributes, ...children) =>
  populateNode(document.createElement(tag), attributes, children);

const createSvg = (tag, attributes, ...children) =>
  populateNode(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Isolates users' text, so that right-to-left text cannot reorder its neighbours. */
const renderUserText = (text) => createHtml("bdi", { title: text }, text);

const formatNumber = (value) => value.toLocaleString("en");

const formatCompact = (value) => value.toLocaleString("en", { notation: "compact" });

function formatCount(value, noun) {
  if (isChinese) return `${formatNumber(value)} ${translate(noun.replace(/^\d+-/, "n-"))}`;
  return `${formatNumber(value)} ${value === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
}

const formatTime = (seconds) =>
  new Date(1000 * seconds).toLocaleString(isChinese ? "zh-CN" : "en", {
    dateStyle: "medium",
    timeStyle: "long",
  });

function formatPercent(part, whole) {
  const share = whole === 0 ? 0 : (100 * part) / whole;
  return share > 0 && share < 0.01 ? "<0.01%" : `${share.toFixed(share < 10 ? 2 : 1)}%`;
}

function formatByteSize(bytes) {
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  const unit = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"][power];
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${unit}`;
}

function renderPage(title, ...sections) {
  document.documentElement.lang = isChinese ? "zh-CN" : "en";
  document.title = `${translate(title)}: ${data.inputs}`;
  document.querySelector("footer").textContent = translate("Made by millrace");
  const header = createHtml(
    "header",
    {},
    createHtml("h1", {}, translate(title)),
    createHtml("p", {}, renderUserText(data.inputs)),
    createHtml("p", { id: "time" }, translate("Run at {0}", formatTime(data.time))),
    data.flags.map((flag) => createHtml("code", {}, flag)),
  );
  populateNode(document.querySelector("main"), {}, [header, ...sections]);
}

/** Renders one tile for each { label, value, detail, isAlert }. */
const renderTotals = (...tiles) =>
  createHtml(
    "dl",
    { class: "totals" },
    tiles.map(({ label, value, detail, isAlert }) =>
      createHtml(
        "div",
        { class: isAlert ? "alert" : "" },
        createHtml("dt", {}, translate(label)),
        createHtml("dd", {}, formatNumber(value), createHtml("small", {}, detail)),
      ),
    ),
  );

const renderCard = ({ id, title, note, isHalfWidth }, ...content) =>
  createHtml(
    "section",
    { id, class: isHalfWidth ? "half" : "" },
    createHtml("h2", {}, translate(title)),
    createHtml("p", { class: "note" }, note),
    ...content,
  );

/** Describes a list that shows `visibleCount` of `totalCount` rows. */
const describeTruncation = (visibleCount, totalCount, noun) =>
  visibleCount < totalCount
    ? translate("Only the top {0} of {1}.", formatNumber(visibleCount), formatCount(totalCount, noun))
    : translate(totalCount === 1 ? "{0}." : "All {0}.", formatCount(totalCount, noun));

const renderBar = (value, maxValue) =>
  createHtml(
    "div",
    value === 0 ? {} : { class: "bar", style: `width:${(100 * value) / maxValue}%` },
  );

/** `rows` are [name, value] pairs in descending order of value. */
const renderBarChart = (rows) =>
  createHtml(
    "div",
    { class: "bars" },
    rows.flatMap(([name, value]) => [
      renderUserText(name),
      renderBar(value, rows[0][1]),
      createHtml("span", {}, formatNumber(value)),
    ]),
  );

/** Returns a container that calls `draw(width)` for its content whenever its width changes. */
function renderResponsive(draw) {
  const container = createHtml("div", {});
  let drawnWidth = 0;
  new ResizeObserver(() => {
    if (container.clientWidth === drawnWidth) return;
    drawnWidth = container.clientWidth;
    requestAnimationFrame(() => container.replaceChildren(draw(drawnWidth)));
  }).observe(container);
  return container;
}

/**
 * Renders a table with a search box. A column is { title, kind, renderCell(row, index) }. A query
 * is matched against `getSearchText(row)`, ignoring case and width.
 */
function renderSearchableTable({ rows, columns, getSearchText, pageSize }) {
  const foldCase = (text) => text.normalize("NFKC").toLowerCase();
  const entries = rows.map((row, index) => ({ row, index, text: foldCase(getSearchText(row)) }));
  const searchBox = createHtml("input", {
    type: "search",
    placeholder: translate("Search"),
    "aria-label": translate("Search"),
  });
  const body = createHtml("tbody", {});
  const status = createHtml("p", { class: "note", role: "status" });
  const moreButton = createHtml("button", {}, translate("Show more"));
  let limit = pageSize;

  function updateRows() {
    const query = foldCase(searchBox.value.trim());
    const matches = entries.filter(({ text }) => text.includes(query));
    const visible = matches.slice(0, limit);
    body.replaceChildren(
      ...visible.map(({ row, index }) =>
        createHtml(
          "tr",
          {},
          columns.map(({ kind = "", renderCell }) =>
            createHtml("td", { class: kind }, renderCell(row, index)),
          ),
        ),
      ),
    );
    status.textContent =
      matches.length === 0
        ? translate("No row in this report matches.")
        : translate(
            "Showing {0} of {1}",
            formatNumber(visible.length),
            formatCount(matches.length, "row"),
          );
    moreButton.hidden = visible.length === matches.length;
  }

  searchBox.addEventListener("input", () => {
    limit = pageSize;
    updateRows();
  });
  moreButton.addEventListener("click", () => {
    limit *= 4;
    updateRows();
  });
  updateRows();
  const titles = columns.map(({ kind = "", title }) =>
    createHtml("th", { class: kind }, translate(title)),
  );
  return [
    searchBox,
    createHtml("table", {}, createHtml("thead", {}, createHtml("tr", {}, titles)), body),
    createHtml("div", { class: "more" }, status, moreButton),
  ];
}

const renderWarnings = () =>
  data.warnings.map((text) => createHtml("p", { class: "warning" }, renderUserText(text)));
