#include "classifier/map/html.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace nearword {
namespace {

constexpr std::string_view before_data = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Map of the known words</title>
<style>
  body { margin: 0; height: 100vh; display: flex; flex-direction: column; background: #fff; }
  p { margin: 12px 20px; font: 14px monospace; color: #222; }
  canvas { flex: 1; min-height: 0; width: 100%; cursor: grab; touch-action: none; }
</style>
<p>Known words, placed by meaning: <span style="color: #c81e14">● spam</span>
<span style="color: #0a55c8">● ham</span>.
Drag or use the arrow keys to turn; scroll to zoom.</p>
<canvas role="img" aria-label="Map of the known words"></canvas>
<script type="application/json" id="map">)html";

constexpr std::string_view after_data = R"html(</script>
<script>
const { words, clusters } = JSON.parse(document.getElementById("map").textContent);
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const view = { yaw: 0.5, pitch: 0.3, zoom: 1 };

function project([x, y, z]) {
  const turn = (a, b, by) =>
    [a * Math.cos(by) + b * Math.sin(by), b * Math.cos(by) - a * Math.sin(by)];
  [x, z] = turn(x, z, view.yaw);
  [z, y] = turn(z, y, view.pitch);
  const closeness = 6 / (6 - z);
  const scale = 0.37 * view.zoom * closeness;
  return { x: canvas.clientWidth * (0.5 + x * scale), y: canvas.clientHeight * (0.5 - y * scale),
           closeness };
}

// Claims room for a label unless an earlier one is in the way.
function claim(taken, x, y, width, height) {
  const free = taken.every(box => x > box.x + box.width || box.x > x + width ||
                                  y > box.y + box.height || box.y > y + height);
  if (free) taken.push({ x, y, width, height });
  return free;
}

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  const taken = [];
  pen.globalAlpha = 0.55;
  for (const { at, colour } of words) {
    const { x, y, closeness } = project(at);
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, 3 * closeness ** 2, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.globalAlpha = 1;
  pen.font = "bold 14px monospace";
  for (const { at, text } of clusters) {
    const { x, y } = project(at);
    const width = pen.measureText(text).width + 12;
    const box = [x - width / 2, y - 11, width, 22];
    if (!claim(taken, ...box)) continue;
    pen.clearRect(...box);
    pen.strokeRect(...box);
    pen.fillStyle = "#222";
    pen.fillText(text, box[0] + 6, y);
  }
  pen.font = "12px monospace";
  for (const { at, text, colour } of words) {
    const { x, y } = project(at);
    const width = pen.measureText(text).width;
    if (!claim(taken, x - 4, y - 7, width + 11, 14)) continue;
    pen.clearRect(x + 5, y - 6, width + 2, 12);
    pen.fillStyle = colour;
    pen.fillText(text, x + 6, y);
  }
}

function turnBy(across, down) {
  view.yaw += across / 200;
  view.pitch += down / 200;
  draw();
}

const keys = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };
addEventListener("keydown", event => keys[event.key] && turnBy(...keys[event.key]));
addEventListener("pointermove", event => event.buttons && turnBy(event.movementX, event.movementY));
addEventListener("wheel", event => { view.zoom *= Math.exp(-event.deltaY / 1000); draw(); });
addEventListener("resize", draw);
draw();
</script>
</html>
)html";

boost::json::object label_at(const Position& at, const std::string& text) {
    return {{"at", {at[0], at[1], at[2]}}, {"text", text}};
}

}  // namespace

std::string html_of(const WordMap& map) {
    boost::json::array words;
    boost::json::array clusters;
    for (const MappedWord& word : map.words) {
        words.emplace_back(label_at(word.position, word.word)).as_object()["colour"] =
            colour_of(word.polarity);
    }
    for (const Cluster& cluster : map.clusters) {
        if (!cluster.label.empty()) clusters.emplace_back(label_at(cluster.centre, cluster.label));
    }
    std::string page(before_data);
    // A word from mail must not be able to end the script.
    for (const char c : serialize(boost::json::object{{"words", words}, {"clusters", clusters}}))
        c == '<' ? page += "\\u003c" : page += c;
    return page += after_data;
}

}  // namespace nearword
