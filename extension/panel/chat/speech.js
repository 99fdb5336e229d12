// Reads an answer aloud, with a voice of this machine only: any other would send the text away.
import { iconButton, relabel } from "../icons.js";

/** The system may first have to start its speech service. */
const VOICES_MS = 4000;

/** @type {(() => void) | undefined} */
let stopReading;

export function silence() {
  stopReading?.();
}

async function localVoice() {
  // Chrome lists its voices only after it has first been asked.
  if (!speechSynthesis.getVoices().length) {
    await new Promise((resolve) => {
      speechSynthesis.addEventListener("voiceschanged", resolve, { once: true });
      setTimeout(resolve, VOICES_MS);
    });
  }
  const voices = speechSynthesis.getVoices().filter((voice) => voice.localService);
  const fitting = voices.filter(({ lang }) => lang.split("-")[0] === navigator.language.split("-")[0]);
  return fitting.find((voice) => voice.default) ?? fitting.at(0) ?? voices.at(0);
}

/**
 * @param {() => string} textOf
 * @param {(problem: string) => void} complain
 */
export function readAloudButton(textOf, complain) {
  const element = iconButton("Read aloud", "speaker", () => (stopReading === stop ? stop() : start()));

  function stop() {
    stopReading = undefined;
    speechSynthesis.cancel();
    relabel(element, "Read aloud", "speaker");
  }

  async function start() {
    const voice = await localVoice();
    complain(voice ? "" : "This computer has no voice installed to read with.");
    if (!voice) return;
    silence();
    stopReading = stop;
    relabel(element, "Stop reading", "square");
    const utterance = new SpeechSynthesisUtterance(textOf());
    utterance.voice = voice;
    utterance.lang = voice.lang;
    utterance.onend = () => stopReading === stop && stop();
    utterance.onerror = ({ error }) => {
      if (error === "canceled" || error === "interrupted" || stopReading !== stop) return;
      stop();
      complain("The voice couldn’t read this.");
    };
    speechSynthesis.speak(utterance);
  }

  return element;
}

addEventListener("pagehide", silence);
