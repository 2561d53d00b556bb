// Starts Swagger UI. The validator is off because it would send the schema to another host.
/** @type {Json} */ (window).SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#api",
  validatorUrl: null,
  syntaxHighlight: false,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
});

// Swagger UI leaves its fields without names, and its examples out of the keyboard's reach.
new MutationObserver(() => {
  for (const field of document.querySelectorAll("#api :is(textarea, select, input):not([aria-label])"))
    field.ariaLabel = field.closest("tr")?.querySelector(".parameter__name")?.textContent ?? "Request body";
  for (const example of document.querySelectorAll("#api pre:not([tabindex])"))
    example.setAttribute("tabindex", "0");
}).observe(document.body, { childList: true, subtree: true });
