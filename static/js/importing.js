// Sends a dropped model to the server, with whatever belongs to it.

import { ApiError, send } from "lens/api.js";
import { withEquations } from "lens/editor/matching.js";

const BESIDE_A_MODEL = /\.(json|txt|tsv|csv|xlsx|pickle|pkl|joblib|save|gz|z|npy|vocab|data|onnx_data)$/i;
export const TABLE = /\.(csv|tsv|xlsx?|ods|parquet|arff)(\.gz|\.zip)?$/i;

/** @type {File[]} a graph that was refused for want of its data file, with what came along */
let waiting = [];

/** @param {File} file @returns {Promise<"model" | "data" | "architecture" | "scaler" | "table" | "vocabulary">} */
export async function roleOf(file) {
  if (/\.(data|onnx_data)$/i.test(file.name)) return "data";
  if (TABLE.test(file.name)) return "table";
  const start = await file.slice(0, 1e6).text();
  if (start.slice(0, 200).includes("sklearn.") || /\.(joblib|gz|z)$/i.test(file.name)) return "scaler";
  // torch.save writes a zip, or a pickle that names torch.
  if (
    !BESIDE_A_MODEL.test(file.name) ||
    (/\.(pkl|pickle|save)$/i.test(file.name) && /^PK|torch\._utils/.test(start))
  )
    return "model";
  if (/"class_name\\?":\s*\\?"(Sequential|Functional|Model)/.test(start)) return "architecture";
  const isArray = start.includes("NUMPY") && !start.slice(0, 100).includes("'|O'");
  return isArray ? "table" : "vocabulary";
}

/** Whether the files hold a model, or complete one that is waiting. @param {File[]} files */
export async function holdsAModel(files) {
  const roles = await Promise.all(files.map(roleOf));
  return roles.includes("model") || (roles.includes("data") && waiting.length > 0);
}

/**
 * A table is no part of a model that reads numbers, and is handed back.
 * @param {File[]} dropped @returns {Promise<{model: StoredModel, table?: File}>}
 */
export async function importFiles(dropped) {
  /** @type {Map<string, File>} */
  const byRole = new Map();
  for (const file of dropped.toSorted((a, b) => b.size - a.size)) {
    const found = await roleOf(file);
    // A second file that could be a model is more likely its vocabulary, under a name of its own.
    const role = found === "model" && byRole.has("model") ? "vocabulary" : found;
    const other = byRole.get(role);
    if (other)
      throw new ApiError(`${other.name} and ${file.name} both look like the ${role}. Drop one of them.`, 422);
    byRole.set(role, file);
  }
  if (!byRole.has("model") && byRole.has("data") && waiting.length)
    return importFiles([...waiting.splice(0), ...dropped]);
  const [first] = byRole.values();
  const form = formOf(byRole.get("model") ?? first);
  for (const [role, file] of byRole)
    if (role !== "table" && file !== form.get("file") && role !== "model") form.set(role, file);

  /** @type {StoredModel} */
  const model = await send("POST", "models", form).catch((error) => {
    if (error.field === "data" && !byRole.has("data")) waiting = dropped;
    if (error.field !== "equations") throw error;
    return withEquations(error, (equations) => {
      form.set("equations", equations);
      return send("POST", "models", form);
    });
  });
  const table = byRole.get("table");
  if (!table || model.features.length > 0) return { model, table };
  return { model: await send("POST", `models/${model.id}/vocabulary`, formOf(table)) };
}

/** @param {File | Blob} file @param {Record<string, string>} fields */
export function formOf(file, fields = {}) {
  const form = new FormData();
  form.set("file", file);
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}
