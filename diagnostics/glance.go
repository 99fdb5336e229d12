package diagnostics

const mostInGlance = 100

// Glance is the current page's latest records, as the side panel shows them.
type Glance struct {
	Messages []glanceMessage `json:"messages"`
	Requests []glanceRequest `json:"requests"`
}

type glanceMessage struct {
	Level string `json:"level"`
	Text  string `json:"text"`
	Place string `json:"place"`
	Count int    `json:"count"`
}

type glanceRequest struct {
	Method  string `json:"method"`
	URL     string `json:"url"`
	Status  int    `json:"status"`
	Failure string `json:"failure"`
	MS      int    `json:"ms"`
}

// Glance picks what the panel shows.
func (r *Records) Glance() Glance {
	messages, requests := []glanceMessage{}, []glanceRequest{}
	for _, entry := range r.Console {
		message := glanceMessage{Level: entry.Level, Text: entry.Text, Count: entry.Count}
		if len(entry.Stack) > 0 {
			message.Place = r.place(entry.Stack[0])
		}
		if entry.Page == r.Page {
			messages = append(messages, message)
		}
	}
	for _, e := range r.PageRequests() {
		requests = append(requests, glanceRequest{e.Request.Method, r.Short(e.Request.URL), e.Response.Status, e.Failure, int(e.Duration)})
	}
	return Glance{messages[max(0, len(messages)-mostInGlance):], requests[max(0, len(requests)-mostInGlance):]}
}
