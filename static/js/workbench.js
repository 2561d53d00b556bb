// Starts the workbench, on whatever its link holds.

import { toast } from "lens/controls/frame.js";
import { openFirst } from "lens/controls/gallery.js";
import { mountImported } from "lens/controls/imported.js";
import { mountMedia } from "lens/controls/media.js";
import { mountNumbers } from "lens/controls/numbers.js";
import { offerTour } from "lens/learn/progress.js";
import { followMaterial } from "lens/media/material.js";
import { mountWorkbench } from "lens/mount.js";
import { followLinks } from "lens/place/history.js";
import { mountSharing } from "lens/teach/sharing.js";
import { mountSlideshow } from "lens/teach/slides.js";

mountWorkbench();
mountMedia();
followMaterial();
mountImported();
mountNumbers();
mountSharing();
mountSlideshow();
offerTour();
followLinks(openFirst, toast);
