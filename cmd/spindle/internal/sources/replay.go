package sources

import (
	"context"
	"errors"
)

func openReplay(Flags, Options) (*Source, error) { return nil, errors.ErrUnsupported }

func openPlayed(context.Context, Flags, Options) (*Source, error) { return nil, errors.ErrUnsupported }
