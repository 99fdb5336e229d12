package api

func (s *server) addClipRoutes(func(pattern string, handle visitorHandler)) {}
