package sdk

import (
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

func specToWire(s Spec) *pb.Spec {
	m := &pb.Spec{
		Kind: string(s.Kind), Name: s.Name, Version: s.Version, Summary: s.Summary, Model: s.Model,
		Timeout: durationpb.New(s.Timeout), Consumes: s.Consumes, Produces: s.Produces, DocumentKinds: s.DocumentKinds,
		Deep: s.Deep, MaxTlp: pb.Tlp(s.MaxTLP), Candidates: s.Candidates,
		Settings: mapSlice(s.Settings, func(s Setting) *pb.Setting {
			return &pb.Setting{
				Name: s.Name, Type: string(s.Type), Help: s.Help, Default: s.Default,
				Required: s.Required, Secret: s.Secret, Choices: s.Choices,
			}
		}),
		Commands: mapSlice(s.Commands, func(c Command) *pb.Command { return &pb.Command{Name: c.Name, Summary: c.Summary} }),
		Lookups:  mapSlice(s.Lookups, func(l Lookup) *pb.Lookup { return &pb.Lookup{FindingType: l.FindingType, ById: l.ByID} }),
	}
	if f := s.Format; f != nil {
		m.Format = &pb.Format{MediaType: f.MediaType, Extension: f.Extension, Appendable: f.Appendable}
	}
	return m
}

func specFromWire(m *pb.Spec) Spec {
	s := Spec{
		Kind: Kind(m.Kind), Name: m.Name, Version: m.Version, Summary: m.Summary, Model: m.Model,
		Timeout: m.Timeout.AsDuration(), Consumes: m.Consumes, Produces: m.Produces, DocumentKinds: m.DocumentKinds,
		Deep: m.Deep, MaxTLP: tlpFromWire(m.MaxTlp), Candidates: m.Candidates,
		Settings: mapSlice(m.Settings, func(s *pb.Setting) Setting {
			return Setting{s.Name, SettingType(s.Type), s.Help, s.Default, s.Required, s.Secret, s.Choices}
		}),
		Commands: mapSlice(m.Commands, func(c *pb.Command) Command { return Command{Name: c.Name, Summary: c.Summary} }),
		Lookups:  mapSlice(m.Lookups, func(l *pb.Lookup) Lookup { return Lookup{l.FindingType, l.ById} }),
	}
	if f := m.Format; f != nil {
		s.Format = &Format{f.MediaType, f.Extension, f.Appendable}
	}
	return s
}
