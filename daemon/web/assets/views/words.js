import { get } from "../api.js";
import { legend } from "../charts.js";
import { h, put, svg } from "../dom.js";
import { addressOf, card, empty, heading } from "../parts.js";

const lineHeight = 15;
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

function scaleOf(values, length) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => 24 + ((length - 48) * (value - least)) / (most - least || 1);
}

// Labels are placed for the size of this screen: the most telling words first, and none over another.
function draw(picture, { words }) {
  const { width, height } = picture.getBoundingClientRect();
  const across = scaleOf(
    words.map((word) => word.x),
    width,
  );
  const down = scaleOf(
    words.map((word) => word.y),
    height,
  );
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `500 12px ${getComputedStyle(picture).fontFamily}`;
  const taken = words.map((word) => ({
    x: across(word.x) - 2,
    y: down(word.y),
    width: 4,
    height: 4,
  }));

  function label(text, x, y) {
    const size = { width: ruler.measureText(text).width + 4, height: lineHeight };
    const [right, left, centre] = [x + 6, x - 6 - size.width, x - size.width / 2];
    const spots = [
      [right, y],
      [left, y],
      [centre, y - 12],
      [centre, y + 12],
    ];
    const box = spots
      .map(([x, y]) => ({ x, y, ...size }))
      .find(
        (box) =>
          box.x > 0 && box.x + box.width < width && !taken.some((other) => overlap(box, other)),
      );
    if (box) taken.push(box);
    return box && svg("text", { x: box.x + 2, y: box.y + 4 }, text);
  }

  put(
    picture,
    words.map(({ word, polarity, x, y }) =>
      svg(
        "a",
        {
          class: polarity > 0 ? "spam" : "ham",
          href: addressOf("decisions", { like: word }),
          tabindex: -1,
        },
        svg("title", {}, word),
        svg("circle", { cx: across(x), cy: down(y), r: 2 + 3 * Math.abs(polarity) }),
        label(word, across(x), down(y)),
      ),
    ),
  );
}

export default async function words() {
  const map = await get("map");
  const picture = svg("svg", { class: "map", role: "img", "aria-label": "Map of the known words" });
  const resized = new ResizeObserver(() =>
    picture.isConnected ? draw(picture, map) : resized.disconnect(),
  );
  const group = ({ label, polarity }, index) =>
    h(
      `li.chip.${polarity > 0 ? "spam" : "ham"}`,
      {
        onpointerenter: () =>
          map.words.forEach((word, at) =>
            picture.children[at].classList.toggle("dim", word.cluster !== index),
          ),
        onpointerleave: () =>
          picture.querySelectorAll(".dim").forEach((word) => word.classList.remove("dim")),
      },
      label,
    );
  if (map.words.length) resized.observe(picture);
  return h(
    "div.page",
    heading(
      "Words",
      "The most telling words of ham and spam, laid out by meaning. Pick one to find mail about it.",
    ),
    map.words.length
      ? card(
          `${map.words.length} known words`,
          legend(["ham", "spam"]),
          picture,
          h("ul.clusters", map.clusters.map(group)),
        )
      : h(
          "div.card",
          empty(
            "No map yet",
            "It takes a model with word vectors: run ",
            h("code", "nearword vectors get"),
            ", then ",
            h("code", "nearword train"),
            ".",
          ),
        ),
  );
}
