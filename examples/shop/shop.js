// A shop for the example run files. It fetches and debounces as real ones do.

/** @typedef {{ name: string, cents: number }} Product */

const one = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
const price = (/** @type {number} */ cents) => `${(cents / 100).toFixed(2)} EUR`;
/** @returns {Promise<Product[]>} */
const catalogue = async () => (await fetch("products.json")).json();

let total = 0;
let typing = 0;

/** @param {Product} product */
function rowOf({ name, cents }) {
  const add = Object.assign(document.createElement("button"), { textContent: "Add" });
  add.addEventListener("click", () => {
    total += cents;
    one("#total").textContent = `Total: ${price(total)}`;
    one("#order button").disabled = false;
  });
  const row = document.createElement("li");
  row.append(Object.assign(document.createElement("b"), { textContent: name }), ` ${price(cents)} `, add);
  return row;
}

async function showProducts() {
  const query = one("[type=search]").value.toLowerCase();
  one("ul").replaceChildren(...(await catalogue()).filter(({ name }) => name.toLowerCase().includes(query)).map(rowOf));
}

one("#entrance").addEventListener("submit", (event) => {
  event.preventDefault();
  one("#greeting").textContent = `Welcome, ${one("[name=customer]").value}.`;
  one("#entrance").hidden = true;
  one("main").hidden = false;
  showProducts();
});

one("[type=search]").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(showProducts, 150);
});

one("#order").addEventListener("submit", async (event) => {
  event.preventDefault();
  await catalogue();
  const number = 10_000 + Math.floor(Math.random() * 90_000);
  location.hash = `order-${number}`;
  one("[role=status]").textContent = `Order ${number} received. ${one("[name=delivery]").value} delivery.`;
});
