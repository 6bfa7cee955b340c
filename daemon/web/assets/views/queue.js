import { get } from "../api.js";
import { browse } from "../browser.js";
import { h } from "../dom.js";
import { empty } from "../parts.js";

export default async function queue(parameters) {
  return browse({
    view: "queue",
    parameters,
    groups: await get("queue"),
    advances: true,
    top: h(
      "header",
      h("h1", "To label"),
      h("p.faint", "Close calls and large groups first: their labels teach the most."),
    ),
    instead: empty("Nothing to label", "Recent messages that nobody has labelled appear here."),
  });
}
