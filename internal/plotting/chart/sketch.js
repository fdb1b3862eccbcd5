// Draws the sketch that the fragment of the page's address names. Positions are 100·log₁₀ of the values.
const byId = id => document.getElementById(id);
const sketches = JSON.parse(byId("sketches").textContent);
const [width, height, left, right, high, low] = [460, 320, 62, 440, 10, 275]; // the picture, and the frame in it
const decade = 100,
  mostTicks = 8;

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// scale spans whole decades, and maps them from one pixel to another.
function scale(positions, from, to) {
  const first = Math.floor(Math.min(...positions) / decade),
    last = Math.max(Math.ceil(Math.max(...positions) / decade), first + 1);
  const ticks = [];
  for (let power = last; power >= first; power -= Math.ceil((last - first) / mostTicks)) ticks.push(power);
  return { ticks, at: position => from + ((position / decade - first) / (last - first)) * (to - from) };
}

function addTick(svg, power, attributes) {
  add(add(svg, "text", attributes, "10"), "tspan", { dy: -5, "font-size": 9 }, String(power).replace("-", "−"));
}

function drawCurves(figure, panel) {
  const coordinates = offset => panel.curves.flatMap(curve => curve.points.filter((_, i) => i % 2 === offset));
  if (coordinates(0).length === 0) return;
  const x = scale(coordinates(0), left, right),
    y = scale(coordinates(1), low, high);
  const svg = add(figure, "svg", { viewBox: `0 0 ${width} ${height}`, "font-size": 12, "text-anchor": "middle" });
  for (const power of x.ticks) {
    add(svg, "path", { d: `M${x.at(decade * power)} ${high}V${low}`, stroke: "#e3e3e3" });
    addTick(svg, power, { x: x.at(decade * power), y: low + 18 });
  }
  for (const power of y.ticks) {
    add(svg, "path", { d: `M${left} ${y.at(decade * power)}H${right}`, stroke: "#e3e3e3" });
    addTick(svg, power, { x: left - 6, y: y.at(decade * power) + 4, "text-anchor": "end" });
  }
  add(svg, "path", { d: `M${left} ${high}V${low}H${right}`, stroke: "#000", fill: "none" });
  add(svg, "text", { x: (left + right) / 2, y: height - 6 }, panel.x);
  add(svg, "text", { transform: `translate(14 ${(high + low) / 2}) rotate(-90)` }, panel.y);
  for (const { points, colour, dashed } of panel.curves.filter(curve => curve.points.length > 0)) {
    const pixels = points.map((position, i) => (i % 2 ? y : x).at(position));
    add(svg, "polyline", { points: pixels, fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashed ? "5 3" : "none" });
    add(svg, "circle", { cx: pixels.at(-2), cy: pixels.at(-1), r: 2.5, fill: colour });
  }
}

function show() {
  const wanted = decodeURIComponent(location.hash.slice(1));
  const index = Math.max(sketches.findIndex(sketch => sketch.name === wanted), 0);
  const { name, data } = sketches[index];
  byId("name").textContent = name;
  byId("warning").textContent = data.warning;
  for (const [id, other] of [["previous", sketches[index - 1]], ["next", sketches[index + 1]]]) {
    Object.assign(byId(id), { hidden: !other, href: "#" + encodeURIComponent(other?.name) });
  }
  byId("sketch").replaceChildren();
  for (const panel of data.panels) {
    const figure = add(byId("sketch"), "figure");
    add(figure, "h4", {}, panel.title);
    drawCurves(figure, panel);
    const legend = add(figure, "div", { class: "legend" });
    for (const { label, colour, dashed, end } of panel.curves) {
      const key = add(legend, "span");
      add(key, "b", { style: `width: 1.6em; margin-right: .4em; border-top: 2px ${dashed ? "dashed" : "solid"} ${colour}` });
      key.append(`${label}: ${end}`);
    }
    for (const note of panel.notes ?? []) add(figure, "p", { class: "note" }, note);
  }
}

addEventListener("hashchange", show);
show();
