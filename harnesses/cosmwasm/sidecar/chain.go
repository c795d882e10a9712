package main

// What wasmvm asks of the chain around it: storage, addresses, queries and a gas meter.

import (
	"errors"

	"github.com/CosmWasm/wasmvm/v3/types"
	"github.com/cosmos/btcutil/bech32"
)

// A record with a nil value is a removal.
type record struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

type store struct {
	values map[string][]byte
	writes []record
}

func newStore(records []record) *store {
	values := make(map[string][]byte, len(records))
	for _, each := range records {
		values[string(each.Key)] = each.Value
	}
	return &store{values: values}
}

func (s *store) Get(key []byte) []byte { return s.values[string(key)] }

func (s *store) Set(key, value []byte) {
	s.values[string(key)] = value
	s.writes = append(s.writes, record{key, value})
}

func (s *store) Delete(key []byte) { s.Set(key, nil) }

// wasmvm turns a panic in a callback into an error of the call.
func (s *store) Iterator(_, _ []byte) types.Iterator { panic("iteration is not supported") }

func (s *store) ReverseIterator(start, end []byte) types.Iterator { return s.Iterator(start, end) }

// noChain answers no query and charges no gas of its own.
type noChain struct{}

func (noChain) GasConsumed() uint64 { return 0 }

func (noChain) Query(types.QueryRequest, uint64) ([]byte, error) {
	return nil, types.UnsupportedRequest{Kind: "queries of the chain"}
}

var errAddress = errors.New("invalid address")

func addressAPI(prefix string) types.GoAPI {
	humanize := func(data []byte) (string, uint64, error) {
		if len(data) != 20 && len(data) != 32 {
			return "", 0, errAddress
		}
		address, err := bech32.EncodeFromBase256(prefix, data)
		return address, 0, err
	}
	canonicalize := func(address string) ([]byte, uint64, error) {
		found, data, err := bech32.DecodeToBase256(address)
		if err != nil || found != prefix {
			return nil, 0, errAddress
		}
		return data, 0, nil
	}
	validate := func(address string) (uint64, error) {
		data, _, err := canonicalize(address)
		if err != nil {
			return 0, err
		}
		if spelt, _, err := humanize(data); err != nil || spelt != address {
			return 0, errAddress
		}
		return 0, nil
	}
	return types.GoAPI{HumanizeAddress: humanize, CanonicalizeAddress: canonicalize, ValidateAddress: validate}
}
