// Sets up the workbench: every panel and control subscribes to the store.

import { mountCellSwitch } from "lens/controls/cells.js";
import { mountExamples } from "lens/controls/examples.js";
import { mountFrame } from "lens/controls/frame.js";
import { mountGallery } from "lens/controls/gallery.js";
import { mountNarrow } from "lens/controls/narrow.js";
import { mountParts } from "lens/controls/parts.js";
import { mountSentences } from "lens/controls/sentences.js";
import { mountSettings } from "lens/controls/settings.js";
import { mountTrained } from "lens/controls/trained.js";
import { mountVectors } from "lens/controls/vectors.js";
import { find } from "lens/dom.js";
import { mountEditor } from "lens/editor/editor.js";
import { startLoading } from "lens/loader.js";
import { keepUnitsOrdered } from "lens/model/likeness.js";
import { keepPlaceAcross } from "lens/place/across.js";
import { keepPlaceDown } from "lens/place/down.js";
import { keepSigns } from "lens/place/signs.js";
import { timeline } from "lens/timeline.js";
import { mountArithmetic } from "lens/views/arithmetic.js";
import { mountBatch } from "lens/views/batch.js";
import { mountCell } from "lens/views/cell.js";
import { mountCubes } from "lens/views/cubes.js";
import { mountEdits } from "lens/views/edits.js";
import { mountGradient } from "lens/views/gradient.js";
import { shadeByInfluence } from "lens/views/influence.js";
import { mountInspector } from "lens/views/inspector.js";
import { mountInvestigate } from "lens/views/investigate.js";
import { mountNetwork } from "lens/views/network.js";
import { mountOutput } from "lens/views/output.js";
import { mountPlayer } from "lens/views/player.js";
import { mountRaw } from "lens/views/raw.js";
import { mountSoFar } from "lens/views/so-far.js";
import { mountState } from "lens/views/state.js";
import { mountWeights } from "lens/views/weights.js";
import { mountWindows } from "lens/views/windows.js";
import { mountWords } from "lens/views/words.js";

/** @param {string} name */
const panel = (name) => find(`[data-panel="${name}"]`);

export function mountWorkbench() {
  timeline.attach(find("#score"));
  keepSigns();
  keepPlaceAcross();
  keepPlaceDown();
  mountFrame();
  mountNarrow();
  mountParts();
  mountExamples();
  mountGallery();
  mountTrained();
  mountSentences();
  mountSettings();
  mountCellSwitch();
  mountEditor(find("#editor"));
  mountVectors();
  mountPlayer(find("#player"));
  mountBatch(panel("batch"));
  mountWindows(panel("batch"));
  mountCubes(find("#cubes"));
  mountWords(find("#score"));
  mountRaw(find("#raw"));
  mountSoFar(find("#so-far"));
  mountNetwork(panel("network"));
  mountState(panel("state"));
  mountOutput(panel("output"));
  mountGradient(panel("gradient"));
  mountWeights(find("#weights"));
  mountCell(panel("network"));
  mountInspector(panel("inspector"));
  mountArithmetic(find("#arithmetic"));
  mountInvestigate(panel("investigate"), find("#questions"));
  mountEdits(find("#edits"));
  shadeByInfluence();
  keepUnitsOrdered();
  startLoading();
}
