for (const bench of document.querySelectorAll(".bench")) {
  const cell = (span) => bench.querySelector(`td[data-span="${span}"]`);
  const only = (name, elements) => {
    for (const old of bench.querySelectorAll(`.${name}`)) old.classList.remove(name);
    for (const element of elements) element?.classList.add(name);
  };
  const showWay = (way) => {
    only("shown", [way]);
    only("part", way.dataset.parts.split(" ").map(cell));
  };
  const choose = (span) => {
    only("chosen", [cell(span)]);
    reveal(span);
    for (const panel of bench.querySelectorAll(".panel")) {
      panel.hidden = panel.dataset.span !== span;
      if (!panel.hidden) showWay(panel.querySelector("li"));
    }
  };
  const reveal = (span) => {
    const [frame, place] = [bench.firstElementChild, cell(span)].map((e) => e.getBoundingClientRect());
    bench.firstElementChild.scrollBy(
      Math.max(place.right - frame.right + 20, Math.min(place.left - frame.left, 0)),
      Math.max(place.bottom - frame.bottom + 20, Math.min(place.top - frame.top - 30, 0)),
    );
  };
  const onChoice = (event) => {
    const span = event.target.closest("td[data-span], button")?.dataset.span;
    if (span) choose(span);
  };
  bench.addEventListener("click", onChoice);
  bench.querySelector("table").addEventListener("focusin", onChoice);
  bench.querySelector("aside").addEventListener("mouseover", (event) => {
    const way = event.target.closest("li");
    if (way) showWay(way);
  });

  const width = (span) => span.split(",").reduce((start, end) => end - start);
  const spans = [...bench.querySelectorAll("td[data-span]")].map((td) => td.dataset.span);
  if (spans.length) choose(spans.reduce((a, b) => (width(b) > width(a) ? b : a)));
}
