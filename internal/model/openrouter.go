package model

import "github.com/tidwall/gjson"

// reasoningDetail is one block of OpenRouter's reasoning_details.
type reasoningDetail = map[string]any

// addDetail adds a streamed piece. Text comes in many, with the signature of the whole in the last, so those are joined.
func addDetail(details []reasoningDetail, streamed gjson.Result) []reasoningDetail {
	piece, isObject := streamed.Value().(reasoningDetail)
	if !isObject {
		return details
	}
	kind := streamed.Get("type").Str
	field := map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}[kind]
	if field == "" || len(details) == 0 {
		return append(details, piece)
	}
	last := details[len(details)-1]
	if index, _ := last["index"].(float64); last["type"] != kind || index != streamed.Get("index").Num {
		return append(details, piece)
	}
	before, _ := last[field].(string)
	for name, value := range piece {
		if value != nil && value != "" {
			last[name] = value
		}
	}
	last[field] = before + streamed.Get(field).Str
	return details
}
