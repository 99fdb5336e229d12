// Push-to-talk: records while the button is held, or between two presses of a key, and has the server write it down.
import { api } from "../api.js";
import { h, setText } from "../dom.js";
import { iconButton } from "../icons.js";
import { model, render } from "../model.js";
import { sentence } from "../text.js";

/** @import { Chat } from "./chat.js" */

const SHORTEST_MS = 300;
const LONGEST_MS = 300_000;
const NO_SERVICE = "To dictate, set chat.transcription_url in tabwarden’s config to a service that transcribes speech.";

/**
 * @param {AbortSignal} released
 * @param {() => void} onListening
 * @returns {Promise<Blob | undefined>} Nothing if it was too short to hold a word.
 */
async function record(released, onListening) {
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
  try {
    if (released.aborted) return undefined;
    const recorder = new MediaRecorder(microphone);
    /** @type {Promise<Blob>} */
    const recording = new Promise((resolve) => {
      recorder.ondataavailable = ({ data }) => resolve(data);
    });
    AbortSignal.any([released, AbortSignal.timeout(LONGEST_MS)]).addEventListener("abort", () => recorder.stop());
    const started = Date.now();
    recorder.start();
    onListening();
    const sound = await recording;
    return Date.now() - started < SHORTEST_MS ? undefined : sound;
  } finally {
    for (const track of microphone.getTracks()) track.stop();
  }
}

/** @param {unknown} error */
function explain(error) {
  if (!(error instanceof DOMException && error.name === "NotAllowedError")) return "No microphone could be opened.";
  chrome.tabs.create({ url: chrome.runtime.getURL("microphone.html") });
  return "Allow the microphone in the tab that opened, and then try again.";
}

/**
 * @param {() => Chat} current
 * @param {() => void} onWritten
 */
export function dictationPart(current, onWritten) {
  /** @type {AbortController | undefined} */
  let hold;
  let doing = "";

  /** @param {string} words */
  function say(words) {
    doing = words;
    render();
  }

  /**
   * @param {Chat} chat
   * @param {AbortSignal} released
   * @returns {Promise<string>} What went wrong.
   */
  async function dictate(chat, released) {
    if (!model.snapshot.state?.chat?.canTranscribe) return NO_SERVICE;
    const sound = await record(released, () => say("Listening…"));
    if (released.reason === "discard") return "";
    if (!sound) return "Hold the button while you speak.";
    say("Writing it down…");
    const { result, error } = await api("POST", "transcriptions", { body: sound });
    const words = result?.text?.trim();
    if (!words) return error ? sentence(error.message) : "No words were heard.";
    chat.text += /\S$/.test(chat.text) ? ` ${words}` : words;
    onWritten();
    return "";
  }

  async function begin() {
    if (hold) return;
    const chat = current();
    hold = new AbortController();
    chat.problem = "";
    chat.problem = await dictate(chat, hold.signal).catch(explain);
    hold = undefined;
    say("");
  }

  const talk = iconButton("Push to talk", "microphone", () => {}, "talk");
  talk.title = "Hold to talk";
  talk.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    talk.setPointerCapture(event.pointerId);
    begin();
  });
  for (const end of ["pointerup", "pointercancel"]) talk.addEventListener(end, () => hold?.abort());
  // A click that no pointer made is the keyboard's.
  talk.addEventListener("click", ({ detail }) => detail || (hold ? hold.abort() : begin()));
  const discard = () => hold?.abort("discard");
  document.addEventListener("keydown", ({ key }) => key === "Escape" && discard());
  const status = h("p", { class: "hint clipped", role: "status" });

  return {
    elements: [status, talk],
    discard,
    update() {
      setText(status, doing);
      talk.ariaPressed = `${doing === "Listening…"}`;
    },
  };
}
