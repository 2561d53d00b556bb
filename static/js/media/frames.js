// A video, decoded by the browser, as a few small frames stacked in one picture.

import { ApiError } from "lens/api.js";
import { range } from "lens/dom.js";
import { opened } from "lens/media/sound.js";

const [FRAMES, SIDE] = [12, 96];

/** @param {Blob} file @param {number} mostSeconds @returns {Promise<{stacked: Blob, frames: number}>} */
export async function stackedFrames(file, mostSeconds) {
  const unread = () => {
    throw new ApiError("The browser cannot play this video. Save it as WebM, MP4 or an animated GIF.", 422);
  };
  const video = await opened(document.createElement("video"), file).catch(unread);
  /** @param {number} time */
  const seek = (time) =>
    new Promise((onseeked, onerror) => Object.assign(video, { onseeked, onerror, currentTime: time })).catch(
      unread,
    );
  try {
    if (!video.videoWidth) unread();
    // A browser's own recording does not state its length, which is then found by going to its end.
    if (!Number.isFinite(video.duration)) await seek(1e6);
    if (video.duration > mostSeconds)
      throw new ApiError(
        `This video lasts ${Math.ceil(video.duration)} seconds; the limit is ${mostSeconds}. Cut out the part that matters.`,
        413,
      );
    const canvas = new OffscreenCanvas(SIDE, FRAMES * SIDE);
    const pen = Object.assign(canvas.getContext("2d") ?? unread(), { imageSmoothingQuality: "high" });
    for (const frame of range(0, FRAMES)) {
      await seek(((frame + 0.5) / FRAMES) * video.duration);
      pen.drawImage(video, 0, frame * SIDE, SIDE, SIDE);
    }
    return { stacked: await canvas.convertToBlob(), frames: FRAMES };
  } finally {
    URL.revokeObjectURL(video.src);
  }
}
