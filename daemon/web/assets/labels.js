// Gives labels and takes them back, one request at a time. Each change sends a "labelled" event
// with the decisions as they now are.

import { post } from "./api.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { toast } from "./parts.js";

const history = [];
let pending = Promise.resolve();

function inTurn(work) {
  pending = pending.then(work).catch((error) => toast(error.message));
  return pending;
}

const send = (ids, label) => post("labels", JSON.stringify({ ids, label }));

function announce(decisions, undone) {
  document
    .querySelector(".browser")
    ?.dispatchEvent(new CustomEvent("labelled", { detail: { decisions, undone } }));
}

export const label = (decisions, name) =>
  inTurn(async () => {
    const before = new Map(decisions.map((decision) => [decision.id, decision.label]));
    const after = await send([...before.keys()], name);
    history.push(before);
    announce(after, false);
    toast(
      `Learned ${counted(before.size, "message")} as ${name}.`,
      h("button.plain", { id: "undo", onclick: undo }, "Undo", h("kbd", "U")),
    );
  });

// Withdrawing our label uncovers a user's. One that was ours before has to be given again.
export const undo = () =>
  inTurn(async () => {
    const before = history.at(-1);
    if (!before) return toast("There is nothing to undo.");
    const after = await send([...before.keys()], null);
    for (const decision of after) {
      const earlier = before.get(decision.id);
      if (earlier && earlier !== decision.label)
        Object.assign(decision, ...(await send([decision.id], earlier)));
    }
    history.pop();
    announce(after, true);
    toast("The label was taken back.");
  });
