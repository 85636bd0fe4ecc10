// A click on a heading sorts by its column. Cells with no number stay at the end.
for (const heading of document.querySelectorAll("th")) {
  heading.querySelector("button").addEventListener("click", () => {
    const table = heading.closest("table");
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of table.querySelectorAll("th")) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const byNumber = (a, b) => {
      const [x, y] = [parseFloat(text(a)), parseFloat(text(b))];
      return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
    };
    const byText = (a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true });
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort(heading.classList.contains("number") ? byNumber : byText));
  });
}
