// Adds switches, sorting and saving to each report. Without it, everything is still on the page.
(() => {
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const isShown = (element) => !element.closest(".option[hidden]");

  function reveal(target) {
    for (let part = target; (part = part.closest("details")); part = part.parentElement) part.open = true;
    target.scrollIntoView();
    const focused = target.querySelector(":scope > summary") ?? Object.assign(target, { tabIndex: -1 });
    focused.focus({ preventScroll: true });
  }

  // A link in the contents leads to its place in the model that is shown.
  function addLinks(article) {
    article.addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#']");
      if (!link) return;
      event.preventDefault();
      event.stopPropagation();
      const wanted = link.dataset.to ? `[data-place="${link.dataset.to}"]` : `[id="${link.hash.slice(1)}"]`;
      article.querySelector(".contents").open = false;
      reveal([...article.querySelectorAll(wanted)].findLast(isShown) ?? article.querySelector(".models"));
    }, true);
  }

  // Another model opens at the same sections and series, so that the two can be compared.
  function carryOver(from, to) {
    const twin = (part) => to.querySelector(`[data-place="${part.dataset.place}"]`);
    const parts = [...from.querySelectorAll("[data-place]")].filter(twin);
    for (const part of parts) if (part.matches("details")) twin(part).open = part.open;
    const [was, series] = [from, to].map((model) => model.querySelector("select"));
    if (was && series && [...series.options].some((option) => option.value === was.value)) {
      Object.assign(series, { value: was.value }).dispatchEvent(new Event("change"));
    }
    const inView = parts.findLast((part) => part.getBoundingClientRect().top < innerHeight / 3);
    if (!inView) return () => to.scrollIntoView();
    const top = inView.getBoundingClientRect().top;
    return () => {
      twin(inView).scrollIntoView();
      scrollBy(0, twin(inView).getBoundingClientRect().top - top);
    };
  }

  function addSwitch(box) {
    const options = [...box.children];
    if (!options.length) return;
    const select = make("select", {}, ...options.map((option) => make("option", {}, option.dataset.name)));
    const show = () => options.forEach((option, place) => {
      option.open = true;
      option.hidden = place !== select.selectedIndex;
    });
    const ofModels = box.classList.contains("models");
    select.addEventListener("change", () => {
      const scroll = ofModels && carryOver(options.find(isShown), options[select.selectedIndex]);
      show();
      if (scroll) scroll();
    });
    show();
    const label = make("label", { className: "picker" }, make("span", {}, box.dataset.label), select);
    (ofModels ? box.closest("article").querySelector("nav") : box).prepend(label);
  }

  // Gives a cell's date or number, or NaN. A miss that is too high counts as negative.
  function valueOf(cell) {
    const text = cell.textContent;
    if (/^\d\d? [A-Z][a-z]{2} \d{4}/.test(text)) return Date.parse(text);
    const found = text.replaceAll(",", "").match(/^~?(-?)[^\w\s]?(\d+\.?\d*(?:e[-+]?\d+)?)/);
    return found ? Number(found[1] + found[2]) * (text.endsWith("too high") ? -1 : 1) : NaN;
  }

  function compare(a, b, sign) {
    const [x, y] = [valueOf(a), valueOf(b)];
    if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
    return sign * (x - y || a.textContent.localeCompare(b.textContent, "en", { numeric: true }));
  }

  function addSorting(table) {
    const body = table.tBodies[0], headings = [...table.tHead.rows[0].cells];
    if (body.rows.length < 4 || !headings[0].textContent) return;
    headings.forEach((heading, column) => {
      const sort = () => {
        const sign = heading.ariaSort === "descending" || (!heading.ariaSort && !heading.matches(".n")) ? 1 : -1;
        headings.forEach((each) => each.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], sign)));
      };
      heading.append(make("button", { type: "button", onclick: sort }, ...heading.childNodes));
    });
  }

  function linesOf(pen, text, width) {
    const lines = [""];
    for (const word of text.split(/(?<=[ \u3000-\u9fff])/)) {
      if (lines.at(-1) && pen.measureText(lines.at(-1) + word).width > width) lines.push("");
      lines[lines.length - 1] += word;
    }
    return lines;
  }

  // The picture is always on white, under its title, whatever the page's theme.
  async function save(figure) {
    const [scale, margin, line, font] = [4, 8, 16, "bold 12px system-ui, sans-serif"];
    const svg = figure.querySelector("svg"), { width, height } = svg.viewBox.baseVal;
    const picture = new Image();
    picture.src = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
    await picture.decode();
    const canvas = make("canvas", {}), pen = Object.assign(canvas.getContext("2d"), { font });
    const title = [...figure.querySelectorAll("figcaption small, figcaption b")].map((part) => part.textContent);
    const lines = linesOf(pen, title.join(": "), width), top = margin + line * lines.length;
    Object.assign(canvas, { width: scale * (width + 2 * margin), height: scale * (top + height + margin) });
    pen.scale(scale, scale);
    Object.assign(pen, { font, fillStyle: "white" }).fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(picture, margin, top, width, height);
    pen.fillStyle = "black";
    lines.forEach((text, place) => pen.fillText(text, margin, margin + line * (place + 0.75), width));
    const name = title.join(" ").replace(/[^\p{L}\p{N}]+/gu, " ").trim().slice(0, 60).trim();
    make("a", { href: canvas.toDataURL("image/png"), download: `${name}.png` }).click();
  }

  for (const report of document.querySelectorAll(".anygood:not(.scripted)")) {
    report.classList.add("scripted");
    report.querySelectorAll("article:not(.overview)").forEach(addLinks);
    report.querySelectorAll(".switch").forEach(addSwitch);
    report.querySelectorAll("table").forEach(addSorting);
    for (const figure of report.querySelectorAll("figure")) {
      figure.append(make("button", { type: "button", className: "save", onclick: () => save(figure) }, "Save as picture"));
    }
  }
})();
