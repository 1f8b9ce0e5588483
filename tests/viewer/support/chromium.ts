import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { findChromium } from "./programs";

export const VIEWPORT = { width: 1360, height: 900 };

export function launch(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not on PATH, and COFACTOR_CHROMIUM is not set");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A tab with the network off. */
export function newTab(browser: Browser): Promise<Page> {
  return browser.newPage({ offline: true, viewport: VIEWPORT });
}

export function urlOf(page: string, fragment = ""): string {
  return `${pathToFileURL(page)}#${fragment}`;
}
