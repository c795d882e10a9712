// Command proofforge-wasmvm runs CosmWasm calls on wasmvm: one JSON request a line, one JSON reply a line.
//
// Usage: proofforge-wasmvm CODE_CACHE_FOLDER ADDRESS_PREFIX CAPABILITY...
//
// Nothing is remembered but compiled code. The caller owns storage and the bank.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	wasmvm "github.com/CosmWasm/wasmvm/v3"
	"github.com/CosmWasm/wasmvm/v3/types"
)

const (
	memoryLimitMiB = 32 // wasmd's
	cacheSizeMiB   = 256
)

type request struct {
	Entry   string            `json:"entry"`
	Code    []byte            `json:"code"`
	Env     types.Env         `json:"env"`
	Info    types.MessageInfo `json:"info"`
	Message []byte            `json:"message"`
	Gas     uint64            `json:"gas"`
	Storage []record          `json:"storage"`
}

type answer struct {
	Gas     uint64   `json:"gas"`
	Reply   any      `json:"reply,omitempty"`
	Writes  []record `json:"writes,omitempty"`
	Aborted string   `json:"aborted,omitempty"`
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: proofforge-wasmvm CODE_CACHE_FOLDER ADDRESS_PREFIX CAPABILITY...")
	}
	vm, err := wasmvm.NewVM(os.Args[1], os.Args[3:], memoryLimitMiB, false, cacheSizeMiB)
	if err != nil {
		log.Fatal(err)
	}
	defer vm.Cleanup()
	api := addressAPI(os.Args[2])
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var next request
		if err := in.Decode(&next); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(serve(vm, api, next)); err != nil {
			log.Fatal(err)
		}
	}
}

func serve(vm *wasmvm.VM, api wasmvm.GoAPI, r request) answer {
	checksum := sha256.Sum256(r.Code)
	store := newStore(r.Storage)
	free := types.UFraction{Numerator: 0, Denominator: 1}
	var (
		reply any
		gas   uint64
		err   error
	)
	switch r.Entry {
	case "store":
		_, _, err = vm.StoreCode(r.Code, math.MaxUint64)
	case "instantiate":
		reply, gas, err = vm.Instantiate(checksum[:], r.Env, r.Info, r.Message, store, api, noChain{}, noChain{}, r.Gas, free)
	case "execute":
		reply, gas, err = vm.Execute(checksum[:], r.Env, r.Info, r.Message, store, api, noChain{}, noChain{}, r.Gas, free)
	case "query":
		reply, gas, err = vm.Query(checksum[:], r.Env, r.Message, store, api, noChain{}, noChain{}, r.Gas, free)
	default:
		err = fmt.Errorf("unknown entry point %q", r.Entry)
	}
	if err != nil {
		return answer{Gas: gas, Aborted: err.Error()}
	}
	return answer{Gas: gas, Reply: reply, Writes: store.writes}
}
