// Appended to the HTML report by test_html.c: uses the page as a reader would, and leaves what it saw in the title.
const seen = [];
const visible = selector => [...document.querySelectorAll(selector)].filter(element => element.offsetParent);
const bugsIn = selector => visible(selector).map(element => element.textContent.split(" ").pop()).join();
const look = name => seen.push(`${name}=${bugsIn("#bugs .what")}/${bugsIn("article h3")}`);
const sortBy = title => visible("th button").find(button => button.textContent === title).click();
const isDark = () => parseInt(getComputedStyle(document.body).backgroundColor.slice("rgb(".length)) < 128;

function enter(id, value, event) {
    const control = document.getElementById(id);
    control.value = value;
    control.dispatchEvent(new Event(event));
}

look("start");
sortBy("Count");
look("most");
sortBy("Count");
look("fewest");
sortBy("Where");
look("where");
enter("filter", "ATOM:x", "input");
look("filter");
enter("filter", "", "input");
enter("status", "ignored", "change");
look("status");
enter("status", "", "change");
seen.push(`bars=${visible("#chart .failed").filter(bar => bar.offsetHeight > 0).length}`);
seen.push(`links=${visible("#bugs a").filter(link => document.getElementById(link.getAttribute("href").slice(1))).length}`);
seen.push(`images=${document.images.length}`, `loaded=${performance.getEntriesByType("resource").length}`);
seen.push(`overflow=${document.documentElement.scrollWidth > innerWidth}`, `dark=${isDark()}`);
document.getElementById("theme").click();
seen.push(`then=${isDark()}`);
document.title = seen.join(" ");
