package api

func (s *server) addWatchRoutes(func(pattern string, handle visitorHandler)) {}
