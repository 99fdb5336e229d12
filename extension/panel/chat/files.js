// Turns a file that the person chose, pasted or dropped into an attachment.
import { failure } from "../../protocol.js";
import { api } from "../api.js";

const LONGEST_SIDE = 1568;
const MOST_PIXELS = 1_150_000;
const JPEG_QUALITY = 0.88;
/** In base64 this still fits a request's body. */
const LARGEST_PDF_MIB = 32;

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** @param {File} file */
async function scaledJpeg(file) {
  const bitmap = await createImageBitmap(file);
  const { width, height } = bitmap;
  const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)));
  const scaled = (/** @type {number} */ side) => Math.max(1, Math.floor(side * scale));
  const canvas = new OffscreenCanvas(scaled(width), scaled(height));
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // JPEG would turn what is transparent black.
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
}

/**
 * @param {File} file
 * @param {AbortSignal} signal
 * @returns {Promise<import("../../protocol.js").Reply>}
 */
export async function readFile(file, signal) {
  const title = file.name;
  try {
    if (file.type !== "application/pdf") {
      return { result: { kind: "image", title, images: [await base64Of(await scaledJpeg(file))] } };
    }
    if (file.size > LARGEST_PDF_MIB * 2 ** 20) return failure(`“${title}” is larger than ${LARGEST_PDF_MIB} MiB.`);
    return await api("POST", "snapshots", { body: { kind: "pdf", title, file: await base64Of(file) }, signal });
  } catch {
    return failure(`“${title}” can’t be read. Attach a PDF, or a PNG, JPEG, WebP or GIF image.`);
  }
}
