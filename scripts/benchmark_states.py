"""Times the map of the states, and prints Markdown: python -m scripts.benchmark_states"""

from statistics import median

from rnn_core.model.shipped import IDS
from scripts.live_page import LAPTOP, chromium, new_page, wait_until_drawn
from scripts.live_server import serving
from scripts.measuring import ask

# From opening the question, or from a key, to the paint of the map.
_UNTIL_MAPPED = """async (round) => {
  const { store } = await import("lens/store.js");
  const [box, old] = [document.querySelector("#sentences"), document.querySelector(".state-map")];
  if (round && store.request.inputs) return null;
  const start = performance.now();
  if (round === 0) store.look({ tool: "states", options: {} });
  else {
    // Never the same text twice, which the server would answer from its cache.
    box.value = box.value[0] + box.value;
    box.dispatchEvent(new Event("input"));
  }
  while (document.querySelector(".state-map") === old) await new Promise((go) => setTimeout(go));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


def main() -> None:
    openings, keystrokes = {}, {}
    with serving() as port, chromium() as browser:
        page = new_page(browser.new_context(viewport=LAPTOP))
        for model in IDS:
            page.goto("about:blank")
            page.goto(f"http://127.0.0.1:{port}/#v=1&model={model}")
            times = []
            for number in range(6):
                wait_until_drawn(page)
                times.append(page.evaluate(_UNTIL_MAPPED, number))
            openings[model] = times[0]
            if times[1]:
                keystrokes[model] = median(times[1:])
        print("| | the median model | the slowest three |\n|---|--:|---|")
        for title, each in (("The map is up", openings), ("It follows a keystroke", keystrokes)):
            slowest = ", ".join(f"`{it}` {each[it]:.0f} ms" for it in sorted(each, key=each.__getitem__)[-3:])
            print(f"| {title} | {median(each.values()):.0f} ms | {slowest} |")
        for cell in ("rnn", "gru", "lstm"):
            edits = [{"tensor": "rnn0.W_h", "scale": 3}]
            request = {"texts": ["a b c"], "model": {"cell": cell, "units": 64}, "edits": edits}
            print(f"Fixed points of {cell}(64), Wh × 3: {ask(port, 'fixed-points', request).seconds:.2f} s")


if __name__ == "__main__":
    main()
