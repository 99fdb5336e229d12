// Asks for the microphone in a tab, on behalf of the side panel, where Chrome shows no prompt.

try {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  for (const track of stream.getTracks()) track.stop();
  window.close();
} catch (error) {
  const isRefusal = error instanceof DOMException && error.name === "NotAllowedError";
  const advice = "The microphone wasn’t allowed. Allow it in this page’s site settings and the system’s, and then reload.";
  document.querySelector(".error")?.append(isRefusal ? advice : "No microphone could be opened.");
}

export {};
