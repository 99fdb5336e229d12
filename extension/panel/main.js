// The side panel: lays out its parts, and redraws them whenever anything changes.
import { cardsSection } from "./cards.js";
import { projectHint } from "./clips/hint.js";
import { connectionParts, connectionStatus } from "./connection.js";
import { button, h, show } from "./dom.js";
import { enforceGuards, watchingMoves } from "./guard.js";
import { connect, request } from "./link.js";
import { model, render, setRenderer, watchTabs } from "./model.js";
import { navigation } from "./navigation.js";
import { outcome } from "./parts.js";
import { recordingBar } from "./routines/bar.js";
import { restoreLesson } from "./routines/teaching.js";
import { activityView } from "./views/activity.js";
import { blockerView } from "./views/blocker.js";
import { chatView } from "./views/chat.js";
import { clipsView } from "./views/clips.js";
import { diagnosticsView } from "./views/diagnostics.js";
import { handoffView } from "./views/handoff.js";
import { helpersView } from "./views/helpers.js";
import { routinesView } from "./views/routines.js";
import { settingsView } from "./views/settings.js";
import { tabView } from "./views/tab.js";
import { watchesView } from "./views/watches.js";

const TICK_MS = 500;

const connection = connectionParts();
const cards = cardsSection();
const settings = settingsView(() => views.back());
const chat = chatView(() => views.open(settings));
const routines = routinesView();
const recording = recordingBar(() => views.open(routines));
const clips = clipsView();
const hint = projectHint((project) => offerClip("page", project));
const helpers = helpersView([watchesView(), clips, handoffView(), blockerView()]);
const views = navigation([chat, tabView(), routines, helpers, activityView(), diagnosticsView(), settings]);
const stopping = outcome();
const stopAll = button("Stop all", () => stopping.run(() => request({ type: "stop" })), "danger");

/** @type {typeof clips.offer} */
function offerClip(kind, project) {
  views.open(helpers);
  helpers.open(clips);
  clips.offer(kind, project);
}

document.body.append(
  h(
    "header",
    { class: "top" },
    h("h1", { class: "unseen" }, "tabwarden"),
    h("div", { class: "spread" }, connection.indicator, hint.opener, stopAll),
    stopping.element,
    views.bar,
  ),
  hint.sheet,
  ...connection.elements,
  recording.element,
  ...cards.elements,
  views.panes,
);

setRenderer(() =>
  watchingMoves(() => {
    const { state } = model.snapshot;
    document.body.dataset.connection = connectionStatus();
    connection.update();
    hint.update();
    recording.update(views.isShowing(routines));
    views.update(state);
    cards.update(chat.inlineCaller());
    const active = new Set([...(state?.leases ?? []), ...(state?.cards ?? [])].map(({ caller }) => caller));
    show(stopAll, active.size > 0);
    stopping.update(`${active.size}`);
  }),
);

enforceGuards();
render();
connect((ask) => {
  if ("isForClip" in ask) return offerClip(ask.kind);
  views.open(chat);
  chat.take(ask);
});
watchTabs();
restoreLesson();
// For countdowns, and notices that time out.
setInterval(render, TICK_MS);
