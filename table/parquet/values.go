package parquet

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/graphfold/graphfold/internal/npy"
)

// writer appends a value that is not null to text.
type writer func(text []byte, value parquet.Value) []byte

// writerFor heeds the logical types whose stored form would read as another number.
func writerFor(t parquet.Type) writer {
	logical := t.LogicalType()
	if logical == nil {
		return writePlain
	}
	switch logical := logical.Value.(type) {
	case *format.IntType:
		if !logical.IsSigned {
			return writeUnsigned
		}
	case *format.DecimalType:
		return func(text []byte, v parquet.Value) []byte { return writeDecimal(text, v, logical.Scale) }
	case *format.Float16Type:
		return writeHalf
	case *format.DateType:
		return func(text []byte, v parquet.Value) []byte {
			return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).AppendFormat(text, time.DateOnly)
		}
	case *format.TimestampType:
		unit := logical.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return func(text []byte, v parquet.Value) []byte {
			return writeTime(text, time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit)))
		}
	case *format.UUIDType:
		return writeUUID
	}
	return writePlain
}

func writePlain(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Float:
		return writeFloat(text, float64(v.Float()), 32)
	case parquet.Double:
		return writeFloat(text, v.Double(), 64)
	case parquet.Int96:
		const julianDayOf1970 = 2440588 // Spark's timestamps are a day, after the nanoseconds in it
		words := v.Int96()
		return writeTime(text, time.Unix((int64(words[2])-julianDayOf1970)*24*60*60, int64(words[1])<<32|int64(words[0])))
	}
	return append(text, v.ByteArray()...)
}

func writeTime(text []byte, t time.Time) []byte {
	return t.UTC().AppendFormat(text, "2006-01-02 15:04:05.999999999")
}

// writeFloat uses no exponent for a whole number, which may be an id.
func writeFloat(text []byte, x float64, bits int) []byte {
	if whole := int64(x); float64(whole) == x && -1<<53 <= whole && whole <= 1<<53 {
		return strconv.AppendInt(text, whole, 10)
	}
	return strconv.AppendFloat(text, x, 'g', -1, bits)
}

func writeUnsigned(text []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(text, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(text, v.Uint64(), 10)
}

func writeDecimal(text []byte, v parquet.Value, scale int32) []byte {
	const maxScale = 76 // of Arrow's widest decimal
	digits := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		digits.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		digits.SetInt64(v.Int64())
	default: // big-endian two's complement
		stored := v.ByteArray()
		if digits.SetBytes(stored); len(stored) > 0 && stored[0] >= 0x80 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
		}
	}
	if scale < 0 || scale > maxScale {
		return fmt.Appendf(text, "%ve%d", digits, -int64(scale))
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return append(text, new(big.Rat).SetFrac(digits, power).FloatString(int(scale))...)
}

func writeHalf(text []byte, v parquet.Value) []byte {
	if stored := v.ByteArray(); len(stored) == 2 {
		return writeFloat(text, npy.Half(binary.LittleEndian.Uint16(stored)), 32)
	}
	return writePlain(text, v)
}

func writeUUID(text []byte, v parquet.Value) []byte {
	if b := v.ByteArray(); len(b) == 16 {
		return fmt.Appendf(text, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	return writePlain(text, v)
}
