// What the random walk reads from the page. It knows kinds of controls, and no control by name but those it avoids.
({
  /** Those that need a file or a microphone, leave the page, or go on by themselves. */
  avoided: "[type=file], a, #share, #skip, #large, #record, #listen, #play, #operation-play, #media *",

  isShown: (element) => element.checkVisibility({ visibilityProperty: true }),

  controls() {
    return [
      ...document.querySelectorAll("button, summary, input, select, textarea, .surface, .words"),
    ].filter(
      (each) =>
        this.isShown(each) &&
        !each.disabled &&
        !each.matches(this.avoided) &&
        !/^(Keep stepping|Download)/.test(each.textContent),
    );
  },

  describe(control) {
    const area = control.closest("[data-part], details, [data-panel], #edits, nav, header");
    const label =
      control.id || control.name || control.ariaLabel || control.textContent || control.type || "";
    const isField = control.matches("input, select, textarea");
    return {
      area: area?.dataset.part ?? area?.dataset.panel ?? area?.id ?? "",
      name: `${label.trim().slice(0, 40)}${control.type === "radio" ? `=${control.value}` : ""}`,
      kind: isField ? control.type : control.matches("div") ? "picture" : "button",
      min: Number(control.min || 0),
      max: Number(control.max || 100),
      isWhole: control.step !== "any",
      options: [...(control.options ?? [])].map((option) => option.value),
    };
  },

  /** Where to click, or null if something covers it. */
  pointOn(control, across, down) {
    const target = control.closest("label") ?? control;
    target.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { left, top, width, height } = target.getBoundingClientRect();
    const point = [left + across * width, top + down * height];
    return target.contains(document.elementFromPoint(...point)) ? point : null;
  },

  /** Waits for the address, which may follow a moment later. */
  async link() {
    const { currentLink } = await import("lens/link.js");
    for (let tries = 0; location.hash && location.href !== currentLink(); tries++) {
      if (tries > 500) throw new Error(`The address is ${location.href}, not ${currentLink()}`);
      await new Promise(requestAnimationFrame);
    }
    return location.href;
  },

  async seen() {
    const { store } = await import("lens/store.js");
    const all = (selector) => [...document.querySelectorAll(selector)].filter(this.isShown);
    const text = (selector) => all(selector).map((each) => each.textContent);
    const shownIn = (field) => {
      const input = field.querySelector("input:checked, [type=number], select, [type=checkbox]");
      return input?.type === "checkbox" ? input.checked : input?.value;
    };
    const settings = [...document.querySelectorAll("[data-setting]:not([hidden])")];
    const { column, panel, ...view } = store.view;
    return {
      request: store.request,
      isDrawn: store.isDrawn,
      error: store.error,
      settings: settings.map((field) => [
        field.dataset.setting,
        shownIn(field),
        JSON.parse(field.dataset.default),
      ]),
      typed: ["sentences", "answers"].map((id) =>
        document.getElementById(id).value.toLowerCase().replace(/\s/g, ""),
      ),
      view,
      narration: text("#narration"),
      selected: document.querySelector(".explanation h3")?.textContent,
      question: text("#question"),
      options: all(".tool-controls :is(input, select)").map((each) => [each.value, each.checked]),
      showsCursor: all("#score > .cursor").length > 0,
      start: (await import("lens/timeline.js")).timeline.visible[0],
      panel: panel.split("/")[0],
      tops: Object.fromEntries(
        all("main [data-panel]").map((each) => [each.dataset.panel, each.getBoundingClientRect().top]),
      ),
      scroll: scrollY,
      isAtTheFoot: scrollY + innerHeight >= document.documentElement.scrollHeight - 1,
    };
  },
});
