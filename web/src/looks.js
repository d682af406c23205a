// Light or dark, and the size of the text.

import { byId } from "./dom.js";

export function setUpLooks() {
  const root = document.documentElement;
  /** @param {number} factor */
  const zoomBy = (factor) => {
    const zoom = Math.min(2.5, Math.max(0.7, Number(root.style.getPropertyValue("--zoom") || 1) * factor));
    root.style.setProperty("--zoom", String(zoom));
  };
  byId("larger").addEventListener("click", () => zoomBy(1.15));
  byId("smaller").addEventListener("click", () => zoomBy(1 / 1.15));
  byId("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
  });
}
