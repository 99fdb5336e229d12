// The benchmark's run as a playwright-core script: the same 20 steps as run.toml.
import { chromium } from "playwright-core";

const [executablePath, url, ...args] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });

await page.goto(url);
for (const chore of [
  "Buy milk",
  "Pay rent",
  "Walk the dog",
  "Call the bank",
  "Book flights",
  "Water plants",
  "Fix the tap",
  "Post letters",
]) {
  const field = page.getByRole("textbox", { name: "What needs to be done?" });
  await field.fill(chore);
  await field.press("Enter");
}
await page.getByText("8 items left").waitFor();
for (const chore of ["Pay rent", "Call the bank", "Fix the tap"]) {
  await page.getByRole("listitem").filter({ hasText: chore }).getByRole("checkbox").click();
}
await page.getByText("5 items left").waitFor();
await page.getByRole("link", { name: "Active" }).click();
await page.getByText("Pay rent").waitFor({ state: "hidden" });
await page.getByRole("link", { name: "Completed" }).click();
await page.getByText("Pay rent").waitFor();
await page.getByRole("button", { name: "Clear completed (3)" }).click();
await page.getByText("Pay rent").waitFor({ state: "hidden" });
await browser.close();
