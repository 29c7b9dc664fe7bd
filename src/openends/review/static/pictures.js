// A chart as a picture. The browser draws the chart's own markup and styles into a canvas.
import { all, cloneOf, hear, on, one } from "./dom.js";
import { saveAs } from "./downloads.js";

const CHARTS = ".reading .panel:has(table.data svg, table.grid, .multiples)";
const WIDTH = 900;
const SCALE = 2;
const LARGEST_SIDE = 16000;

/** The rules that hold in this window, but always the light colours, which suit a slide. */
function styles() {
  const flat = (rule) => {
    if (!rule.media) return rule.cssText;
    const holds = matchMedia(rule.conditionText).matches && !rule.conditionText.includes("dark");
    return holds ? [...rule.cssRules].map(flat).join("") : "";
  };
  return [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules].map(flat)).join("");
}

/** The panel under its question, wide enough for all of its columns. */
function laidOut(panel) {
  const copy = panel.cloneNode(true);
  for (const each of all("button, .unseen, details:not([open])", copy)) each.remove();
  copy.prepend(one(".asked").cloneNode(true));
  copy.classList.add("picture");
  copy.style.width = `${WIDTH}px`;
  document.body.append(copy);
  const width = WIDTH + Math.max(0, ...all(".scroll", copy).map((each) => each.scrollWidth - each.clientWidth));
  copy.style.width = `${width}px`;
  const height = copy.offsetHeight + 1;
  copy.remove();
  copy.removeAttribute("style");
  return { copy, width, height };
}

async function picture(panel) {
  const { copy, width, height } = laidOut(panel);
  const inner = new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "");
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><style><![CDATA[${styles()}]]></style>` +
      `<foreignObject width="100%" height="100%">${inner}</foreignObject></svg>`,
  )}`;
  await image.decode();
  const scale = Math.min(SCALE, LARGEST_SIDE / Math.max(width, height));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

const titleOf = (panel) => one("h3", panel).textContent.trim();

hear("drawn", () => {
  for (const panel of all(CHARTS)) {
    panel.prepend(Object.assign(cloneOf("#save-picture"), { ariaLabel: `Save as a picture: ${titleOf(panel)}` }));
  }
});
on("click", ".save-picture", async ({ parentElement: panel }) => saveAs(await picture(panel), `${titleOf(panel).slice(0, 80)}.png`));
