package api

func (s *server) addHandoffRoutes(func(pattern string, handle visitorHandler)) {}
