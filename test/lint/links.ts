// Finds the links in Markdown pages that lead to no file, or to no heading.
import fs from "node:fs";
import path from "node:path";

const withoutCode = (text) => text.replace(/^```[\s\S]*?^```/gm, "");
/** As GitHub makes them. */
const anchorsOf = (text) =>
  [...withoutCode(text).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

export function brokenLinks(page) {
  const links = [...withoutCode(fs.readFileSync(page, "utf8")).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)];
  return links.flatMap(([, link]) => {
    const [name, anchor] = link.split("#");
    const file = name ? path.join(path.dirname(page), name) : page;
    const isFound = fs.existsSync(file) && (!anchor || anchorsOf(fs.readFileSync(file, "utf8")).includes(anchor));
    return isFound ? [] : `${page} has a broken link: ${link}`;
  });
}
