// Saves a figure as it now stands, as SVG or PNG.

// arrange puts a copy of the figure's picture out of sight, with its title and without the keys of hidden curves.
// The browser then closes up the legend.
function arrange(figure) {
  const picture = figure.querySelector(".picture"),
    copy = picture.cloneNode(true);
  copy.style = `position: fixed; top: 0; left: 0; visibility: hidden; width: ${picture.clientWidth}px`;
  copy.querySelector(".title")?.removeAttribute("hidden");
  const unwanted = "span:has(> [aria-checked=false]), .only, [display=none], #ring";
  for (const part of copy.querySelectorAll(unwanted)) part.remove();
  return figure.appendChild(copy);
}

// snapshot puts all the parts of the picture into one SVG.
function snapshot(figure) {
  const picture = arrange(figure),
    area = picture.getBoundingClientRect();
  const whole = add(new DocumentFragment(), "svg", { width: area.width, height: area.height });
  add(whole, "rect", { width: "100%", height: "100%", fill: "#fff" });
  for (const part of picture.querySelectorAll("svg:not(svg svg)")) {
    const { left, top, width, height } = part.getBoundingClientRect(),
      copy = whole.appendChild(part.cloneNode(true));
    copy.removeAttribute("tabindex");
    for (const [key, value] of Object.entries({ x: left - area.left, y: top - area.top, width, height }))
      copy.setAttribute(key, value);
  }
  picture.remove();
  return "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(whole));
}

async function save(figure, format) {
  let href = snapshot(figure);
  if (format === "png") {
    const image = new Image(),
      sharpness = 3;
    await new Promise(loaded => Object.assign(image, { onload: loaded, src: href }));
    const canvas = Object.assign(document.createElement("canvas"), {
      width: sharpness * image.width,
      height: sharpness * image.height,
    });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `${figure.id.replaceAll("/", "-")}.${format}` }).click();
}
