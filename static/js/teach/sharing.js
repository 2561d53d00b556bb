// The Share dialog: a link that others can reach, what it shows, and files to take away.

import { download, messageOf, newestOnly, post, send } from "lens/api.js";
import { settingNames } from "lens/controls/parts.js";
import { fill, find, findAll, html, svg } from "lens/dom.js";
import { currentLink, LONGEST_LINK } from "lens/link.js";
import { isStored, storedModel } from "lens/model/stored.js";
import { fetchAllOf } from "lens/panel.js";
import { store } from "lens/store.js";
import { panelAsPng, panelAsSvg } from "lens/teach/picturing.js";
import { recordAnswers, runAsPage } from "lens/teach/saving.js";
import { deck, mountDeck, subjectOf } from "lens/teach/slides.js";

const DENSE = 900; // characters; a phone then has to come close to the code

/** @param {() => string} [lessonLink] in a lesson, the link is to its step */
export function mountSharing(lessonLink) {
  const dialog = /** @type {HTMLDialogElement} */ (find("#sharing"));
  const [link, server] = ["#link", "#server"].map((id) => /** @type {HTMLInputElement} */ (find(id)));
  const boxes = /** @type {HTMLInputElement[]} */ (findAll("#shown input"));
  const say = (/** @type {string} */ message) => fill(find("#sharing-status"), message);
  /** @type {{hosts: string[], in_container: boolean, token: string, embedders: string[]}} */
  let machine = { hosts: [], in_container: false, token: "", embedders: [] };

  /** @param {HTMLInputElement} box */
  const partsOf = (box) =>
    box.value === "settings" ? [...settingNames(), "shapes", "equations"] : box.value.split(",");
  const hidden = () =>
    boxes
      .filter((box) => !box.checked)
      .flatMap(partsOf)
      .join(",");

  const refresh = newestOnly(async (isStale) => {
    const isOfDeck =
      Boolean(dialog.querySelector('[name="shared"][value="slides"]:checked')) && deck().length > 0;
    const moment = () =>
      lessonLink?.() ?? currentLink({ view: { ...store.view, hidden: hidden() }, slides: null });
    const here = isOfDeck ? currentLink({ ...deck()[0], slides: { list: deck(), at: 0 } }) : moment();
    const url = new URL(here.slice(document.baseURI.length), baseOf(server.value));
    if (machine.token) url.searchParams.set("token", machine.token);
    link.value = url.href;
    const frame = html("iframe", { src: url.href, title: "RNN Lens", width: "100%", height: 720 });
    /** @type {HTMLInputElement} */ (find("#embed input")).value = frame.outerHTML;
    find("#embed").hidden = machine.embedders.length === 0;
    const code = await post("qr", { text: url.href }).catch(messageOf);
    if (isStale()) return;
    fill(find("#qr"), typeof code === "string" ? html("p", { class: "hint" }, code) : qrPicture(code.rows));
    const requests = isOfDeck ? deck().map(({ request }) => request) : [store.request];
    fill(
      find("#link-warnings"),
      warnings(url, requests, machine.in_container).map((warning) => html("li", {}, warning)),
    );
  });

  find("#share").addEventListener("click", async () => {
    for (const box of store.view.hidden ? boxes : [])
      box.checked = !store.view.hidden.split(",").includes(partsOf(box)[0]);
    const panels = findAll("main .panel:not([hidden], .withheld)");
    for (const list of findAll("#pictured, #slide-subject")) {
      const options = panels.map((panel) => {
        const value = panel.dataset.panel;
        const selected = value === subjectOf(store.view);
        return html("option", { value, selected }, find("h2", panel).textContent);
      });
      fill(list, options);
    }
    for (const button of findAll("#save-svg, #save-png")) button.hidden = panels.length === 0;
    find("#shown").hidden = lessonLink !== undefined;
    say("");
    dialog.showModal();
    if (!server.value) machine = await send("GET", "addresses").catch(() => machine);
    const others = isLoopback(location.hostname) ? machine.hosts : [];
    const hosts = others.map((host) => (location.port ? `${host}:${location.port}` : host));
    fill(
      find("#servers"),
      hosts.map((value) => html("option", { value })),
    );
    server.value ||= hosts[0] ?? location.host;
    refresh();
  });
  dialog.addEventListener("input", refresh);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // from the player's keys
  find("#qr").addEventListener("click", () => find("#qr").classList.toggle("huge"));
  find("#copy-link").addEventListener("click", () => {
    // Unlike navigator.clipboard, this is offered over plain HTTP too.
    link.select();
    say(document.execCommand("copy") ? "Copied." : "The link is selected. Press Ctrl+C to copy it.");
  });
  mountDeck(() => ({ ...store.view, hidden: hidden() }), refresh, say);

  const chosenPanel = () => /** @type {HTMLSelectElement} */ (find("#pictured")).value;
  const wholePanel = async () => {
    const panel = find(`[data-panel="${chosenPanel()}"]`);
    await fetchAllOf(panel);
    return panel;
  };
  /** @param {string} id @param {() => string} name @param {() => Promise<Blob>} make */
  const saves = (id, name, make) =>
    find(id).addEventListener("click", async () => {
      try {
        const file = URL.createObjectURL(await make());
        html("a", { href: file, download: name() }).click();
        setTimeout(() => URL.revokeObjectURL(file), 60_000);
        say(`Saved as ${name()}.`);
      } catch (error) {
        say(messageOf(error));
      }
    });
  saves(
    "#save-svg",
    () => `rnn-lens-${chosenPanel()}.svg`,
    async () => panelAsSvg(await wholePanel()),
  );
  saves(
    "#save-png",
    () => `rnn-lens-${chosenPanel()}.png`,
    async () => panelAsPng(await wholePanel()),
  );
  saves(
    "#save-npz",
    () => "trace.npz",
    () => download("npz", store.request),
  );
  recordAnswers();
  saves("#save-page", () => "rnn-lens.html", runAsPage);
}

/** @param {string} server a host, or the whole address of a proxy */
function baseOf(server) {
  const isWhole = /^https?:\/\//.test(server);
  const address = isWhole
    ? server.replace(/\/*$/, "/")
    : `${location.protocol}//${server.trim()}${new URL(document.baseURI).pathname}`;
  return URL.canParse(address) ? address : document.baseURI;
}

/** @param {string} hostname */
function isLoopback(hostname) {
  return /^(127\.|0\.0\.0\.0$|\[::1\]$)|(^|\.)localhost$/.test(hostname);
}

/** @param {URL} url @param {Json[]} requests @param {boolean} isInContainer */
function warnings(url, requests, isInContainer) {
  const own = requests.find((request) => isStored(request) && !storedModel(request)?.built_in);
  const reach = isInContainer
    ? "Publish the container's port to the network, and type this machine's address under Server."
    : "To let a class in, start RNN Lens with --host 0.0.0.0 --classroom.";
  return [
    url.searchParams.has("token") &&
      "The link holds this server's token, so whoever has it can use the server.",
    isLoopback(url.hostname) &&
      `This address works only on this machine, or for someone who runs RNN Lens too. ${reach}`,
    own &&
      `The model “${storedModel(own)?.name ?? own.model.id}” exists only on this server. Anywhere else, the link will not open.`,
    url.href.length > LONGEST_LINK
      ? "Mail and chat programs may cut a link this long."
      : url.href.length > DENSE && "The QR code is dense. Click it to fill the screen.",
  ].filter((warning) => typeof warning === "string");
}

/** Black on white in both themes, with the margin that scanners need. @param {string[]} rows */
function qrPicture(rows) {
  const d = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(({ index, 0: { length } }) => `M${index} ${y}h${length}v1h${-length}z`),
  );
  const size = rows.length + 8;
  return svg(
    "svg",
    {
      viewBox: `-4 -4 ${size} ${size}`,
      role: "img",
      "aria-label": "The link as a QR code",
      "shape-rendering": "crispEdges",
    },
    svg("rect", { x: -4, y: -4, width: size, height: size, fill: "#fff" }),
    svg("path", { d: d.join(""), fill: "#000" }),
  );
}
