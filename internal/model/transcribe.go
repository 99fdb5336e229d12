package model

import (
	"bytes"
	"cmp"
	"context"
	"mime"
	"os"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"

	"github.com/tabwarden/tabwarden/internal/config"
)

// Transcribe turns a recording into text, at the server that the settings name and with the key that they name.
func Transcribe(ctx context.Context, settings config.Chat, audio []byte, mediaType string) (string, error) {
	at := endpoint{label: "The transcription server", url: settings.TranscriptionURL, urlSetting: "chat.transcription_url", patience: 2 * time.Minute,
		key: os.Getenv(settings.TranscriptionKeyEnv), keyVariable: cmp.Or(settings.TranscriptionKeyEnv, "the variable that chat.transcription_key_env names")}
	bareType, _, _ := mime.ParseMediaType(mediaType)
	kind, format, _ := strings.Cut(bareType, "/")
	switch {
	case at.url == "":
		return "", say("Set chat.transcription_url in the configuration to use speech.")
	case settings.TranscriptionKeyEnv != "" && at.key == "":
		return "", at.missingKey()
	case kind != "audio" && kind != "video":
		return "", say("A recording needs a Content-Type such as audio/webm.")
	}
	service := openai.NewAudioTranscriptionService(openAIOptions(at)...)
	var text string
	err := at.persist(ctx, nil, func(ctx context.Context) (bool, error) {
		// Servers tell the format by the file's name.
		file := openai.File(bytes.NewReader(audio), "speech."+strings.TrimPrefix(format, "x-"), bareType)
		result, err := service.New(ctx, openai.AudioTranscriptionNewParams{File: file, Model: settings.TranscriptionModel})
		if err == nil {
			text = strings.TrimSpace(result.Text)
		}
		return true, err
	})
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	return text, at.explain(err)
}
