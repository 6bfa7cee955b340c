import { get } from "../api.js";
import { h } from "../dom.js";
import { count, counted, moment } from "../format.js";
import { empty, heading } from "../parts.js";

function entry(model, corrections) {
  const figure = (name, value) => h("div", h("span", name), h("b", value));
  return h(
    model.live ? "li.card.live" : "li.card",
    h(
      "div.name",
      h("h2", h("code", model.id), model.live && h("span.badge.ham", "Live")),
      h(
        "small",
        moment(new Date(model.promoted * 1000)),
        model.live && corrections > 0 && ` · ${counted(corrections, "correction")} since`,
        !model.learned_enough && " · too little mail to act on",
      ),
    ),
    figure("Ham", count(model.ham)),
    figure("Spam", count(model.spam)),
    figure("Words", count(model.words)),
    figure("Near words", model.vectors ? "On" : "Off"),
  );
}

function hostEntry(host) {
  return h("li.card", h("div.name", h("h2", host.name), h("small", host.summary)));
}

export default async function models() {
  const { models, corrections } = await get("models");
  const hosts = await get("hosts").catch(() => []);
  return h(
    "div.page",
    heading("Models", [
      "Each training makes one. ",
      h("code", "nearword model rollback"),
      " returns to the one before.",
    ]),
    models.length
      ? h(
          "ol.history",
          models.map((model) => entry(model, corrections)),
        )
      : h(
          "div.card",
          empty(
            "No model yet",
            "Run ",
            h("code", "nearword train"),
            " on a mailbox of ham and one of spam.",
          ),
        ),
    hosts.length > 0 && heading("Hosts", "Each judges with its own copy of the live model."),
    hosts.length > 0 && h("ol.history", hosts.map(hostEntry)),
  );
}
