package serve

import (
	"net/http"
	"runtime/debug"
)

func live() reply { return reply{object: map[string]bool{"live": true}} }

// readiness completes the answer to a probe. The protocol names no status for "not ready". KServe's
// server gives 503 and Triton 400, and their clients take anything but success for a no.
func (s *Server) readiness(object map[string]any) reply {
	ready := !s.draining.Load()
	if object["ready"] = ready; !ready {
		return reply{status: http.StatusServiceUnavailable, object: object}
	}
	return reply{object: object}
}

// The protocol's text has the key "live" here, and KServe's servers send "ready".
func (s *Server) ready() reply { return s.readiness(map[string]any{"live": true}) }

func (s *Server) modelReady(d *deployment) reply { return s.readiness(map[string]any{"name": d.name}) }

func (s *Server) serverMetadata(*http.Request, *slot) (reply, error) {
	version := s.opts.Version
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = build.Main.Version
	}
	return reply{object: map[string]any{"name": "graphfold", "version": version, "extensions": []string{"binary_tensor_data"}}}, nil
}

func (s *Server) listModels(*http.Request, *slot) (reply, error) {
	var names []string
	for _, m := range s.slots {
		names = append(names, m.name)
	}
	return reply{object: map[string]any{"models": names}}, nil
}

func modelMetadata(d *deployment) reply {
	about := map[string]any{"reads": d.items, "task": d.task.Kind, "targets": d.task.Targets}
	for key, names := range map[string][]string{"classes": d.classes, "features": d.featureNames} {
		if len(names) > 0 {
			about[key] = names
		}
	}
	return reply{object: map[string]any{
		"name": d.name, "versions": []string{d.version}, "platform": "graphfold_safetensors",
		"inputs": d.inputs, "outputs": d.outputs, "graphfold": about,
	}}
}
