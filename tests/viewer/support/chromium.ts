import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { findChromium } from "./programs";

export function launch(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not on PATH, and COFACTOR_CHROMIUM is not set");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A tab with the network off. */
export function newTab(browser: Browser, options: BrowserContextOptions = {}): Promise<Page> {
  return browser.newPage({ offline: true, viewport: { width: 1360, height: 900 }, ...options });
}

export function urlOf(page: string, fragment = ""): string {
  return `${pathToFileURL(page)}#${fragment}`;
}
