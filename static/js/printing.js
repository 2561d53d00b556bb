// The worksheet's one button.

document.querySelector("#print")?.addEventListener("click", () => print());
