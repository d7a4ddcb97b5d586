//go:build !wasip1

package model

var hostChat = eachWith(func(ChatRequest) (ChatReply, error) { return ChatReply{}, ErrNotGranted })

func hostEmbed(EmbedRequest) ([][]float32, error) { return nil, ErrNotGranted }

func hostRerank(RerankRequest) ([]float32, error) { return nil, ErrNotGranted }
