// Lets a reader read curves by pointer or keyboard, and hide them.
const tip = document.getElementById("tip");
const reach = 16; // how near the pointer must come to a curve, in the SVG's units

function distanceToSegment([x, y], [x0, y0], [x1, y1]) {
  const dx = x1 - x0,
    dy = y1 - y0;
  const along = Math.max(0, Math.min(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0, 1));
  return Math.hypot(x - x0 - along * dx, y - y0 - along * dy);
}

const readable = (panel, hidden) => panel.series.filter(s => !s.backdrop && !hidden.has(s.class));

// nearest finds the line that passes closest to the pointer, and on it the closer end of that segment.
function nearest(panel, hidden, pointer) {
  const [left, top, right, bottom] = panel.frame;
  const inside = ([x, y], slack) => x >= left - slack && x <= right + slack && y >= top - slack && y <= bottom + slack;
  const away = at => distanceToSegment(pointer, at, at) + (inside(at, 0.1) ? 0 : 1e9);
  let best = null,
    least = inside(pointer, 4) ? reach : -1;
  for (const series of readable(panel, hidden)) {
    for (const line of series.lines) {
      const spots = line.map(point => spot(panel, point));
      spots.forEach((from, i) => {
        const next = series.width ? Math.min(i + 1, line.length - 1) : i;
        const distance = distanceToSegment(pointer, from, spots[next]);
        const end = away(from) <= away(spots[next]) ? i : next;
        if (distance <= least) [best, least] = [{ series, point: line[end] }, distance];
      });
    }
  }
  return best;
}

function clearReading() {
  tip.hidden = true;
  document.getElementById("ring")?.remove();
}

// show rings a point, and writes its values beside a place on the screen.
function show(panel, { series, point }, { x, y }, above) {
  clearReading();
  const [cx, cy] = spot(panel, point),
    [xValue, yValue, ...remarks] = point.reading;
  add(panel.svg, "circle", { id: "ring", cx, cy, r: 3, fill: "none", stroke: "#000", "pointer-events": "none" });
  tip.hidden = false;
  tip.textContent = [series.label, `${panel.x.label}: ${xValue}`, `${panel.y.label}: ${yValue}`, ...remarks]
    .join("\n")
    .trim();
  const top = above ? y - tip.offsetHeight - 24 : y + 14;
  tip.style.left = Math.max(4, Math.min(x + 14, document.documentElement.clientWidth - tip.offsetWidth - 4)) + "px";
  tip.style.top = Math.max(4, Math.min(top, innerHeight - tip.offsetHeight - 4)) + "px";
}

function readAtPointer(panel, hidden, event) {
  const place = new DOMPoint(event.clientX, event.clientY),
    pointer = place.matrixTransform(panel.svg.getScreenCTM().inverse()),
    found = nearest(panel, hidden, [pointer.x, pointer.y]);
  if (found) show(panel, found, place, event.pointerType === "touch"); // a finger would cover what lies below it
  else clearReading();
}

// The keys that read a panel, each with how many curves and how many points it moves on.
const moves = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
};

// readByKey moves the panel's cursor. The first key reads the end of the first curve.
function readByKey(panel, hidden, event) {
  if (event.key === "Escape") clearReading();
  const [low, high] = panel.view.x,
    pointsOf = series => series.lines.flat().filter(point => point.at[0] >= low && point.at[0] <= high),
    curves = readable(panel, hidden).filter(series => pointsOf(series).length > 0);
  if (!moves[event.key] || event.altKey || event.ctrlKey || event.metaKey || curves.length === 0) return;
  event.preventDefault();

  let [byCurves, byPoints] = moves[event.key];
  if (!curves.includes(panel.cursor?.series)) {
    panel.cursor = { series: curves[0], point: pointsOf(curves[0]).at(-1) };
    [byCurves, byPoints] = [0, event.key === "Home" ? byPoints : 0];
  }
  const series = curves.at((curves.indexOf(panel.cursor.series) + byCurves) % curves.length),
    points = pointsOf(series),
    distances = points.map(point => Math.abs(point.at[0] - panel.cursor.point.at[0])),
    from = points.includes(panel.cursor.point) ? points.indexOf(panel.cursor.point) : distances.indexOf(Math.min(...distances));
  panel.cursor = { series, point: points[Math.max(0, Math.min(from + byPoints, points.length - 1))] };

  const [x, y] = spot(panel, panel.cursor.point),
    [, top, , bottom] = panel.frame,
    place = new DOMPoint(x, Math.max(top, Math.min(y, bottom)));
  show(panel, panel.cursor, place.matrixTransform(panel.svg.getScreenCTM()), false);
}

for (const figure of document.querySelectorAll("figure")) {
  const panels = JSON.parse(figure.querySelector("script").textContent);
  const keys = [...figure.querySelectorAll(".key[data-curve]")],
    showAll = figure.querySelector(".all");
  let hidden = new Set();
  const hide = curves => {
    hidden = new Set(curves);
    for (const key of keys) key.setAttribute("aria-checked", !hidden.has(key.dataset.curve));
    showAll.disabled = hidden.size === 0;
    for (const panel of panels) rescale(panel, panels, hidden);
  };

  figure.querySelectorAll(".panels > svg").forEach((svg, i) => {
    const panel = Object.assign(panels[i], { svg, view: { x: panels[i].x.ends, y: panels[i].y.ends } });
    for (const type of ["pointermove", "pointerdown"])
      svg.addEventListener(type, event => readAtPointer(panel, hidden, event));
    svg.tabIndex = 0;
    svg.setAttribute("aria-description", "The arrow keys read the curves.");
    svg.addEventListener("keydown", event => readByKey(panel, hidden, event));
    svg.addEventListener("pointerleave", event => event.pointerType === "touch" || clearReading());
  });
  for (const key of keys) {
    const curve = key.dataset.curve,
      others = keys.map(other => other.dataset.curve).filter(other => other !== curve);
    key.addEventListener("click", () => hide(hidden.delete(curve) ? hidden : hidden.add(curve)));
    key.nextElementSibling.addEventListener("click", () => hide(others));
  }
  showAll.addEventListener("click", () => hide([]));
  for (const button of figure.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => save(figure, button.dataset.save));
  }
}
addEventListener("pointerdown", clearReading, { capture: true });
addEventListener("scroll", clearReading);
addEventListener("keydown", event => event.key === "Tab" && clearReading());
