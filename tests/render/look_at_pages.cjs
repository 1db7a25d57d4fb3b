// Opens the pages of a folder in one Chromium, and prints what it finds as JSON.
const [modules, executablePath, folder] = process.argv.slice(2);
const { chromium } = require(`${modules}/playwright-core`);
const { pathToFileURL } = require("node:url");

const unfold = () => document.querySelectorAll("details").forEach((each) => (each.open = true));

function contents() {
  const all = [...document.querySelectorAll("*")];
  return {
    ran: window.ran ?? false,
    tags: [...new Set(all.map((each) => each.localName))],
    attributes: [...new Set(all.flatMap((each) => each.getAttributeNames()))],
    text: document.body.innerText,
  };
}

// The lowest contrast of any text against the first background behind it, by WCAG 2.
function contrast() {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, w, at) => sum + w * linear(channels(colour)[at] / 255), 0);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 && element.parentElement ? behind(element.parentElement) : colour;
  };
  let lowest = { ratio: 21 };
  for (const element of document.querySelectorAll("body *")) {
    if (![...element.childNodes].some((each) => each.nodeType === Node.TEXT_NODE)) continue;
    const [low, high] = [getComputedStyle(element).color, behind(element)].map(light).sort((a, b) => a - b);
    const ratio = (high + 0.05) / (low + 0.05);
    if (ratio < lowest.ratio) lowest = { ratio, where: element.outerHTML.slice(0, 80) };
  }
  return { ...lowest, page: light(behind(document.body)) };
}

const overflow = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;

async function byKeyboard(page) {
  const stops = [];
  const focused = () => {
    const element = document.activeElement;
    const { outlineStyle, outlineWidth } = getComputedStyle(element);
    const isClosed = element.localName === "summary" && !element.parentElement.open;
    const scrolls = element.scrollWidth > element.clientWidth;
    return { tag: element.localName, ring: outlineStyle === "none" ? 0 : parseFloat(outlineWidth), isClosed, scrolls };
  };
  const found = { stops };
  while (!(found.opened && found.scrolled) && stops.length < 40) {
    await page.keyboard.press("Tab");
    const stop = await page.evaluate(focused);
    stops.push(stop);
    if (stops.length === 1) {
      await page.keyboard.press("Enter");
      found.target = await page.evaluate(() => document.querySelector(":target h2")?.textContent);
    } else if (stop.isClosed) {
      await page.keyboard.press("Enter");
      found.opened = await page.evaluate(() => document.activeElement.parentElement.open);
    } else if (stop.tag === "div" && stop.scrolls) {
      await page.keyboard.press("ArrowRight");
      found.scrolled = await page.waitForFunction(() => document.activeElement.scrollLeft > 0).then(() => true);
    }
  }
  return found;
}

async function main() {
  const flags = "gpu quic background-networking component-update sync smooth-scrolling".split(" ");
  const browser = await chromium.launch({ executablePath, args: flags.map((each) => `--disable-${each}`) });
  try {
    const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
    const found = { pages: {}, fetched: [] };
    const open = (name) => page.goto(pathToFileURL(`${folder}/${name}.html`).href);
    await page.addInitScript(() => (window.p = () => (window.ran = true)));
    page.on("request", (each) => each.isNavigationRequest() || found.fetched.push(each.url()));
    for (const name of ["run", "logs", "case", "debug"]) {
      await open(name);
      await page.evaluate(unfold);
      const seen = { ...(await page.evaluate(contents)), overflow: await page.evaluate(overflow) };
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme });
        seen[colorScheme] = await page.evaluate(contrast);
      }
      found.pages[name] = seen;
    }
    await open("run");
    found.keyboard = await byKeyboard(page);
    await page.emulateMedia({ media: "print", colorScheme: "dark" });
    found.print = await page.evaluate(() => ({
      folded: document.querySelectorAll("details:not([open])").length,
      hidden: [...document.querySelectorAll("details > *")].filter((each) => !each.checkVisibility()).length,
      cut: [...document.querySelectorAll(".scroll")].filter((each) => each.scrollWidth > each.clientWidth).length,
      background: getComputedStyle(document.body).backgroundColor,
    }));
    found.requests = found.fetched.splice(0);
    for (const name of ["unescaped", "unescaped-without-policy"]) {
      await open(name);
      found[name] = await page.evaluate(() => window.ran ?? false);
    }
    console.log(JSON.stringify(found));
  } finally {
    await browser.close();
  }
}

main();
