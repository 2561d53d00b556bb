// Starts Swagger UI. The validator is off because it would send the schema to another host.
/** @type {Json} */ (window).SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#api",
  validatorUrl: null,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
});
