// The report of `screen`. `data.categories`, `data.terms` and `data.documentsByTerm` each hold `all`,
// how many have hits, and `rows`, the top [name, count]. `data.samples` holds hits in input order,
// and `data.verdicts` documents by descending hits.

function renderCoverage() {
  const note =
    data.skipped === 0
      ? "{0} read in full. Nothing was skipped."
      : "{0} read in full. Some files were not screened.";
  return renderCard(
    {
      id: "coverage",
      title: "Coverage",
      isHalfWidth: data.hits > 0,
      note: translate(note, formatCount(data.documents, "document")),
    },
    renderBarChart([
      [translate("Read"), data.documents],
      [translate("Flagged"), data.flagged],
      [translate("Clean"), data.documents - data.flagged],
    ]),
    renderWarnings(),
    createHtml("h3", {}, translate("Lists used")),
    data.lists.map(([role, name]) =>
      createHtml(
        "p",
        { class: "list" },
        renderUserText(name),
        createHtml("span", { class: "tag" }, translate(role)),
      ),
    ),
  );
}

function renderCategories() {
  const { rows, all } = data.categories;
  const visibleRows = rows.slice(0, 100);
  return renderCard(
    {
      id: "categories",
      title: "Hits by category",
      isHalfWidth: true,
      note: describeTruncation(visibleRows.length, all, "category"),
    },
    renderBarChart(visibleRows),
  );
}

function renderTermTable({ id, title, countTitle, hint = "" }, { rows, all }) {
  const columns = [
    { title: "Term", renderCell: ([name]) => renderUserText(name) },
    { title: "", kind: "gauge", renderCell: ([, count]) => renderBar(count, rows[0][1]) },
    { title: countTitle, kind: "number", renderCell: ([, count]) => formatNumber(count) },
  ];
  const note = `${describeTruncation(rows.length, all, "term")} ${translate(hint)}`.trim();
  return renderCard(
    { id, title, isHalfWidth: true, note },
    renderSearchableTable({ rows, columns, getSearchText: ([name]) => name, pageSize: 10 }),
  );
}

const renderWithDetail = (text, detail) => [
  renderUserText(text),
  detail === "" ? null : createHtml("div", { class: "position" }, renderUserText(detail)),
];

function renderVerdicts() {
  const columns = [
    { title: "Document", renderCell: (row) => renderWithDetail(row.document, row.kept) },
    {
      title: "Status",
      kind: "status",
      renderCell: (row) =>
        createHtml("span", { class: `tag ${row.status}` }, translate(row.status)),
    },
    { title: "Terms", renderCell: (row) => renderWithDetail(row.terms, row.categories) },
    { title: "Hits", kind: "number", renderCell: (row) => formatNumber(row.hits) },
  ];
  const unreadCount = data.verdicts.filter(({ status }) => status === "unread").length;
  return renderCard(
    {
      id: "verdicts",
      title: "Verdicts",
      note: describeTruncation(data.verdicts.length, data.documents + unreadCount, "document"),
    },
    renderSearchableTable({
      rows: data.verdicts,
      columns,
      getSearchText: (row) =>
        [row.document, row.kept, translate(row.status), row.terms, row.categories].join("\n"),
      pageSize: 10,
    }),
  );
}

const renderSample = (hit) => [
  createHtml(
    "div",
    {},
    createHtml("bdi", {}, hit.before, createHtml("mark", {}, hit.match), hit.after),
  ),
  createHtml(
    "div",
    { class: "position" },
    renderUserText(hit.document),
    `:${hit.line}:${hit.column}`,
    createHtml(
      "span",
      { class: "tag" },
      renderUserText(hit.category),
      " · ",
      renderUserText(hit.term),
    ),
    hit.loose ? createHtml("span", { class: "tag loose" }, translate("loose match")) : null,
    hit.replacement === ""
      ? null
      : createHtml(
          "span",
          { class: "tag replacement" },
          translate("Replacement: "),
          renderUserText(hit.replacement),
        ),
  ),
];

const renderSamples = () =>
  renderCard(
    {
      id: "hits",
      title: "Hits in context",
      note:
        data.samples.length < data.hits
          ? translate(
              "Only the first {0} of {1}.",
              formatNumber(data.samples.length),
              formatCount(data.hits, "hit"),
            )
          : describeTruncation(data.hits, data.hits, "hit"),
    },
    renderSearchableTable({
      rows: data.samples,
      columns: [{ title: "", renderCell: renderSample }],
      getSearchText: (hit) =>
        [hit.document, hit.term, hit.category, hit.before + hit.match + hit.after].join("\n"),
      pageSize: 20,
    }),
  );

renderPage(
  data.hits === 0 ? "Screening: nothing found" : "Screening",
  renderTotals(
    {
      label: "Hits",
      value: data.hits,
      isAlert: data.hits > 0,
      detail: translate("of {0}", formatCount(data.terms.all, "term")),
    },
    {
      label: "Documents flagged",
      value: data.flagged,
      isAlert: data.hits > 0,
      detail: translate("{0} of those read", formatPercent(data.flagged, data.documents)),
    },
    { label: "Documents read", value: data.documents, detail: formatByteSize(data.bytes) },
    { label: "Files skipped", value: data.skipped, detail: translate("not screened") },
  ),
  renderCoverage(),
  data.hits === 0
    ? renderVerdicts()
    : [
        renderCategories(),
        renderVerdicts(),
        renderTermTable({ id: "terms", title: "Hits by term", countTitle: "Hits" }, data.terms),
        renderTermTable(
          {
            id: "widespread",
            title: "Terms that flag the most documents",
            countTitle: "Documents",
            hint: "Their harmless uses are candidates for an allow list.",
          },
          data.documentsByTerm,
        ),
        renderSamples(),
      ],
);
