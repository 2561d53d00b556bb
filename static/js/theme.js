// Light or dark, wide or narrow. A classic script in the head, so that the page never flashes in the wrong one.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = "";
  try {
    chosen = localStorage.getItem("theme") ?? "";
  } catch {
    // Storage is blocked: the choice then lasts for this visit.
  }

  const apply = () => {
    root.dataset.theme = chosen || (system.matches ? "dark" : "light");
    dispatchEvent(new Event("themechange"));
  };
  system.addEventListener("change", apply);
  addEventListener("click", (event) => {
    if (!(event.target instanceof Element && event.target.closest("#theme"))) return;
    chosen = root.dataset.theme === "dark" ? "light" : "dark";
    apply();
    try {
      localStorage.setItem("theme", chosen);
    } catch {
      // As above.
    }
  });
  apply();

  // Inside a course's page there is little room, and that page has its own navigation.
  if (self !== top && !root.classList.contains("in-a-notebook")) root.classList.add("embedded");

  // A media query would not know that large type leaves less room.
  const fit = () =>
    root.classList.toggle(
      "narrow",
      root.classList.contains("in-a-notebook")
        ? innerWidth <= 700 // it has only one rail
        : root.dataset.subject // a slide is zoomed to fit
          ? innerWidth <= 700
          : innerWidth <=
            (root.classList.contains("large") && !document.getElementById("lesson") ? 1512 : 1120),
    );
  // Browsers disagree on what `zoom` does to 100dvh, but not on what it does to pixels.
  const measure = () => root.style.setProperty("--window-height", `${innerHeight}px`);
  for (const follow of [fit, measure]) {
    addEventListener("resize", follow);
    follow();
  }
}
