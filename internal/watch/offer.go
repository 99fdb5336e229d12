package watch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// offer is one price in a page's schema.org data.
type offer struct {
	// key is a digest of which product, offer, field and currency it is.
	key      string
	price    float64
	currency string
}

type node = map[string]any

// offersIn lists the prices of the products in some JSON-LD scripts.
func offersIn(scripts []string) (offers []offer) {
	var search func(any)
	search = func(data any) {
		for _, each := range nodesOf(data) {
			if isProduct(each) {
				offers = append(offers, pricesOf(each["offers"], identityOf(each))...)
			}
			for _, name := range slices.Sorted(maps.Keys(each)) {
				search(each[name])
			}
		}
	}
	for _, script := range scripts {
		var data any
		// Broken data is as good as none.
		_ = json.Unmarshal([]byte(script), &data)
		search(data)
	}
	return offers
}

func nodesOf(data any) (nodes []node) {
	switch data := data.(type) {
	case node:
		return []node{data}
	case []any:
		for _, each := range data {
			nodes = append(nodes, nodesOf(each)...)
		}
	}
	return nodes
}

func isProduct(n node) bool {
	return strings.Contains(fmt.Sprint(n["@type"]), "Product")
}

func identityOf(n node) string {
	for _, name := range []string{"sku", "gtin13", "gtin", "name", "@id", "url"} {
		if n[name] != nil {
			return fmt.Sprint(n[name])
		}
	}
	return ""
}

func pricesOf(data any, path string) (offers []offer) {
	for _, each := range nodesOf(data) {
		seller, _ := each["seller"].(node)
		here := fmt.Sprint(path, "\n", identityOf(each), each["itemCondition"], each["priceType"], identityOf(seller))
		currency, _ := each["priceCurrency"].(string)
		if len(currency) != len("EUR") {
			currency = ""
		}
		for _, field := range []string{"price", "lowPrice", "highPrice"} {
			// Shops give 0 for what can't be bought.
			if price, err := strconv.ParseFloat(fmt.Sprint(each[field]), 64); err == nil && price > 0 && !math.IsInf(price, 0) {
				digest := sha256.Sum256([]byte(here + "\n" + field + currency))
				offers = append(offers, offer{fmt.Sprintf("%x", digest[:8]), price, currency})
			}
		}
		offers = append(offers, pricesOf(each["offers"], here)...)
		if each["price"] == nil {
			offers = append(offers, pricesOf(each["priceSpecification"], here)...)
		}
	}
	return offers
}

// soleOffer returns the offer that passes a test, unless none does or different ones do.
func soleOffer(offers []offer, test func(offer) bool) (sole offer, found bool) {
	for _, each := range offers {
		if test(each) {
			if found && each != sole {
				return offer{}, false
			}
			sole, found = each, true
		}
	}
	return sole, found
}

// offerKeyFor returns the key of the offer that a picked price must be, or "".
func offerKeyFor(offers []offer, price float64) string {
	matched, _ := soleOffer(offers, func(each offer) bool { return each.price == price })
	matched, _ = soleOffer(offers, func(each offer) bool { return each.key == matched.key })
	return matched.key
}
