// Recording, converting and playing sound.

import { ApiError } from "lens/api.js";

const [RATE, HEADER] = [8000, 44];

/** The server's own WAV files: one channel of 16 bits. @param {string} base64 */
export function samplesOf(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return Float32Array.from(
    new Int16Array(bytes.buffer, HEADER, (bytes.length - HEADER) >> 1),
    (each) => each / 32768,
  );
}

/** @type {AudioContext | undefined} */
let context;

/** @param {string} base64 @param {(milliseconds: number) => void} follow called on each frame while it plays */
export function play(base64, follow) {
  context ??= new AudioContext();
  const [samples, began] = [samplesOf(base64), performance.now()];
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start();
  const tick = () => {
    const elapsed = performance.now() - began;
    follow(Math.min(elapsed, 1000 * buffer.duration));
    if (elapsed < 1000 * buffer.duration) requestAnimationFrame(tick);
  };
  tick();
}

/** @param {number} seconds @param {() => void} onStart @returns {Promise<Blob>} */
export async function record(seconds, onStart) {
  const stream = await navigator.mediaDevices?.getUserMedia({ audio: true }).catch(() => null);
  if (!stream) {
    const why = isSecureContext
      ? "Allow it in the browser's address bar"
      : "Browsers lend it only to localhost and HTTPS";
    throw new ApiError(`There is no microphone to use. ${why}, or choose a file.`, 422);
  }
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise((resolve) =>
    recorder.addEventListener("dataavailable", ({ data }) => resolve(data)),
  );
  recorder.start();
  onStart();
  setTimeout(() => {
    recorder.stop();
    for (const track of stream.getTracks()) track.stop();
  }, 1000 * seconds);
  return recorded;
}

/**
 * Recordings and phones' memos are in formats that the browser reads and the server does not.
 * @param {Blob} file @param {number} mostSeconds @returns {Promise<Blob>} as Sun's .au, whose header is the shortest
 */
export async function decodedSound(file, mostSeconds) {
  const unread = () => {
    throw new ApiError("The browser cannot read this sound. Save it as WAV, FLAC, Ogg or MP3.", 422);
  };
  const { duration } = await opened(new Audio(), file).catch(unread);
  if (Number.isFinite(duration) && duration > mostSeconds)
    throw new ApiError(
      `This sound lasts ${Math.ceil(duration)} seconds; the limit is ${mostSeconds}. Cut out the part that matters.`,
      413,
    );
  const decoded = await new OfflineAudioContext(1, 1, RATE)
    .decodeAudioData(await file.arrayBuffer())
    .catch(unread);
  const samples = decoded.getChannelData(0);
  const header = [0x2e736e64, 24, 4 * samples.length, 6, RATE, 1]; // “.snd”, offset, size, floats, rate, channels
  const bytes = new DataView(new ArrayBuffer(4 * (header.length + samples.length)));
  for (const [at, field] of header.entries()) bytes.setUint32(4 * at, field);
  for (const [at, sample] of samples.entries()) bytes.setFloat32(4 * (header.length + at), sample);
  return new Blob([bytes]);
}

/** Once its length is known. @template {HTMLMediaElement} T @param {T} element @param {Blob} file @returns {Promise<T>} */
export function opened(element, file) {
  return new Promise((resolve, onerror) => {
    Object.assign(element, { src: URL.createObjectURL(file), muted: true, onerror });
    element.onloadedmetadata = () => resolve(element);
  });
}
