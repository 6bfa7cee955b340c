// The text of the current page that Chromium paints legibly, by its own layout and styles.
(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const colours = new Map();
  const rgba = (css) => {
    if (!colours.has(css)) {
      canvas.clearRect(0, 0, 1, 1);
      canvas.fillStyle = css;
      canvas.fillRect(0, 0, 1, 1);
      colours.set(css, [...canvas.getImageData(0, 0, 1, 1).data]);
    }
    return colours.get(css);
  };
  const over = (top, bottom, opacity = 1) => {
    const cover = (top[3] / 255) * opacity;
    return bottom.map((below, index) => top[index] * cover + below * (1 - cover));
  };

  // What an element hands down: the visible area, the colour behind it, and its opacity.
  const page = {
    area: { left: 0, top: 0, right: Infinity, bottom: Infinity },
    behind: [255, 255, 255],
    opacity: 1,
  };
  const settings = new Map();
  const settingOf = (element) => {
    if (element === null) return page;
    if (settings.has(element)) return settings.get(element);
    const outer = settingOf(element.parentElement);
    const style = getComputedStyle(element);
    const area = { ...outer.area };
    const isRoot = element === document.body || element === document.documentElement;
    const isContained = /strict|content|paint/.test(style.contain);
    const isBox = !isRoot && !/^(inline|contents|table-row.*)$/.test(style.display);
    if (isBox && (isContained || style.overflow !== "visible")) {
      const box = element.getBoundingClientRect();
      const cuts = (overflow, size) =>
        isContained || /hidden|clip/.test(overflow) || (overflow !== "visible" && size < 30);
      if (cuts(style.overflowX, box.width)) {
        area.left = Math.max(area.left, box.left);
        area.right = Math.min(area.right, box.right);
      }
      if (cuts(style.overflowY, box.height)) {
        area.top = Math.max(area.top, box.top);
        area.bottom = Math.min(area.bottom, box.bottom);
      }
    }
    const paint = rgba(style.backgroundColor);
    const hasPicture = style.backgroundImage !== "none";
    const filter = Number(/opacity\((.*?)\)/.exec(style.filter)?.[1] ?? 1);
    const setting = {
      area,
      style,
      behind: over(paint, outer.behind),
      opacity: outer.opacity * style.opacity * filter,
      overPicture: hasPicture || (outer.overPicture && paint[3] < 255),
      shaped: outer.shaped || style.clipPath !== "none" || style.clip !== "auto",
    };
    settings.set(element, setting);
    return setting;
  };

  const standsOut = ({ style, behind, opacity, overPicture }) => {
    const ink = rgba(style.webkitTextFillColor);
    if (overPicture) return opacity > 0.1 && (ink[3] > 25 || style.backgroundClip === "text");
    const seen = over(ink, behind, opacity);
    return seen.reduce((sum, value, index) => sum + Math.abs(value - behind[index]), 0) >= 54;
  };

  const isInView = (box, element, { area, shaped }) => {
    const width = Math.min(box.right, area.right) - Math.max(box.left, area.left);
    const height = Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top);
    if (height < Math.max(5, box.height / 3) || width < Math.max(1, box.width / 2)) return false;
    if (!shaped) return true;
    scrollTo({ top: box.top, behavior: "instant" });
    const hits = document.elementsFromPoint(box.left + box.width / 2, box.top - scrollY + box.height / 2);
    scrollTo({ top: 0, behavior: "instant" });
    return hits.includes(element);
  };

  let text = "";
  let last = null;
  const range = document.createRange();
  const nodes = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  for (let node; (node = nodes.nextNode()); ) {
    const element = node.parentElement;
    const setting = settingOf(element);
    const isFolded = element.matches("details:not([open])") || setting.style.contentVisibility === "hidden";
    const isShown = setting.style.display === "contents" || element.checkVisibility();
    if (!isShown || isFolded || setting.style.visibility !== "visible" || !standsOut(setting)) continue;
    if (element.matches("textarea")) text += ` ${node.data} `;
    for (const word of node.data.matchAll(/[\S\ufeff]+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const boxes = [...range.getClientRects()].filter((box) => isInView(box, element, setting));
      if (boxes.length === 0) continue;
      const [box] = boxes;
      const touches =
        last && Math.abs(box.left - last.right) < 2 && box.top < last.bottom - 4 && last.top < box.bottom - 4;
      text += (touches && word.index === 0 ? "" : " ") + word[0];
      last = boxes.at(-1);
    }
  }
  return text;
})();
