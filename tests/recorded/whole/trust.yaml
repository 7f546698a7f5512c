channel: mychannel
gates:
  from_block: 5
genesis: 8d87c3395873ec052dc6bf1bef671f16e424c0e94b724fd73f5b7204910b50a7
registry: selvage-registry
rollup_deadline_blocks: 10000
roots:
- from_block: 0
  msp_id: Org1MSP
  public_key: '-----BEGIN PUBLIC KEY-----

    MIIHsjALBglghkgBZQMEAxIDggehAOfIdyPlmTuuaUCdAU+6GDxrWWMxFqkpUHu9

    bqj/sWy0NlMYapCIPBdM9KyKfeJIgpc/MzCP3sOdSyIAC2whjUd5NYyUz4JYLuUt

    GoTW2yX6plRJ5WPVbrcHkn62kF2TSwxhZiwMOKxMz3Ce9HbNK8lX8IJ13x5QL5V5

    ZQs9LvjFD39Om6yjpQ2Ln1vaiKwpk+NhUIVXb8tR6/bgSSWHpF2wxuY+Z5LGfia3

    vE0jViqvsc4B/VkZO1goZpM3Q9n6sts1Pmh0Ifpcta/OC/Z7XdruPKtwT0AUX613

    g9qdRQPxluFfB7TDLmUk7+8tCHrjPNqtHBguPtJJGKxm2xHiTbOx9zk/dKl9qb/E

    1vZqfHSTS6ULW+rwyyGRTkPgBxBqPP1AvRG2TjZWu721U8NFhAbMJ5utfQ+TRGrN

    u1R1WCLtfIltKnT/TYBTtkmpWSkuLkw17QRmJXvXOx0PM1IYmJUBjRIY0lwBQ5r9

    0mRFY4l37bDIyE3aug2nXUuZALs/gu3H5Ib0cVg0x54yat6KqwIn1UBFbV02qCea

    l+gp1IHkMc+q8Kw+RKD7E7FUr8Gi9jWJC/mNeaWzqfcPARcwnF1s4yR1dvgcpPNZ

    sLZQ13lV2o3y1P1+mTQXvG6m5vY0lj2X766332wpswn5MMUJIkHaHE2lHhoWxm1G

    8daDj+uIBTN+/kwk1LHI8HQWML+HbcaDQvG01ZY9+8zvTWY5HDiFW3bCqdvbmKFd

    tk4mCiyvI7fTh9Ai5vPVLWgNc13+WeQJU17IHbllXZzrsXUQVnRlu+Tnpk3dh4t9

    5FrczemmdELgrYWDezTd3+2bLp4lTIlE8WsF3hkXWHrvlILMdVK5ZMf/MzQLvKEo

    90+SZZ5in/l9d5x4kMHij/t/17DFTTpnJxSqx1uedgaSyygGIxGb2wcFOo8hFySm

    iOT0QQ3xhKlhnyc+HZXbBJ9DYSzZ7GcJfoDbTZAiNGZejAEQJPt0MJpCZuOhUV6V

    gMCh5W2AcI9+NF1qcfjLvofY9guEzvGBd5oNYzRbT0Zd9ex+J5GYrpnHIVUHcAyq

    xzKpIM6u2EEgXzvGtwpiDQfxqb9wCuHgEPN+Su2rmEk8beqpBSqCeC23ac5Zm6HE

    njpYzfuoRPMvnPj427m2RB9eBG2dl7gCYvS+8UVp1MWmgSQ7DCFkcI6jut9e0NSZ

    IpVxxV5fz8RaUQNAFHALHDGeYplPsOxX+roZS9uv2iD51wbuYgNkU7OnEXjAsjfU

    v7kNhOQy5qKqHQ6ve+s/Wyu3MIiHuX8RLPgtGOerhvHbxqfllUuS1da8Qk3HSI99

    lnvpIMy1E/lphJtbyZeILfnrVmfrgtZfBw9kFq42HV6myOeV0GW/6KVHT2wdzRrs

    lYY0YzrUrA+i/BIPO9q2eWq9NhjfcR8KsGyDXNHHMFOuf/mMDKNvO+kca+ukItOM

    3r5LurdiTglOdk6KbrrfLJtOYbHtHlYrvsClIBJe2S7tTOHyZ9EcJ1Y9fTPhC37S

    M3GhcDTfYgwunGaAP5hXWLX41YJsCr164BiSS+dR1XyAjXus0BtBpMrNJlXocj8f

    rYkKMv3uj0dw36+QdtoKDv6B6T9nbYStK15Co7+7aZ1ckuE71gfKFM69ecZXS2W3

    m9aHjZ9KTHxI7L50GLK/T+s++/GzcpYIdt6u8TWcUFUjwV4Zjkqr0CMxbyl31gU3

    Tol6tct2zM91n430Kglfpn6kkz67KY6+dit7WZYZY74jFcI4KG9Lpe9Cwsi1dedF

    nrTq+8Cn8S82pvGSc/yofjh4oKZ0bQrgJJA3UNVz+65FVbE3AUVonnMe34JnZYl/

    h20HzP0S+hlFPglYpKTr3bmC2mQo8cI70hqecOfWg90NSrvv9pNzPqpimK3KSBjV

    XAQcH4MOBSnR+bUeREC7/AWp1ZsYxOhD+eMu6gfcmVY5SSZ1xE6Le4nIXtTLLKiW

    i2oQSiRQEYKd7UZ4K9aMdrpqBOYKGiOtsGoUjojRZ7KnM6n+DNfgqUDm5uhmQa0x

    bIyEfrEwCr8e/iFyxIjNSeR2VkHgBI+/vkP50ql2UvqttOHZMa66I65VrPJIuPa8

    J6Up+LBngJ03AoQEWs/LJ2aghqfHMrqMwmUsUE/ww82osQtWZfVH98Wes7mDWWT2

    tmcsbr2Ek3+3EbptBV/iBGU6Qq2Krn+B7Fbcx57cBuaTfCwXz+06Vo3iTqzNbqC8

    qJ+3m2pwKHjH1AwKz8nD4pTvbtv90bHYLeEbS38f3D+TVkzZyu+j0PCamlQoOdnP

    AxQPtGdPNtKpndygSOKnNJkVikhzxai8WXKIvNdHaAUvUvaw2reh99QUhru2lUfD

    AHq0qC6zPx/v9u8W6nLz20pDRgUazBWQNNZ6c8dXVI8IWolPXp56HW3FkQsjSFIh

    ACHxgpDkUmOYakiCDYgFlfgNAydHH8W2rJ+oXUD2hROyLm6obBQSxA7Bvm6BnGSk

    b+crQKk5rET03Q76Fbxl6gJOS0EzNeNGLF5irGNOr1XhkdUOuKZSbvUoYJiKzDGW

    +GUNP/XD8Y/J3T+JPSPz7YXYFNtKXSq2eipDP+1Sj/aI3m/71lp1/fWXWoHA+v6L

    +wUfqK6Q

    -----END PUBLIC KEY-----

    '
- from_block: 0
  msp_id: Org2MSP
  public_key: '-----BEGIN PUBLIC KEY-----

    MIIHsjALBglghkgBZQMEAxIDggehAMwTxhpmf9HlXbMDQRIBpCtDjQBFI6sBVvXj

    Nc8qQskwxtpCPtiHSxtruu3Y++/DJ9jrsnEeusvq+y5hJQrrAl1VG3G8eMZfnRLV

    83TJ0/oumV0ueXgXJ8AVIMvEv9n99pPNNcjEWBY14+TfjFDbaajGe3bkte1jfiPo

    YfKP9NtiJ1BZomQCr1u+afQ2sf5GE/HXddmTE50ml8aDd05B4I2EggwyBXnS27ha

    yeYLYsIaIdLLjaR7N8zKxB0f5AsIetkFM2VHNyfb1WA4IOegVjF0UrII987TWTwB

    VRixVyhd2qG8ajxM2EOJggeue5jId9SgA/PF2jdkja+MGQtZ0BNjoZVK25Mh9jX/

    8XNoGA+QMDBSCR8CxZLBzv+HIX4SpaI1L+lQoss807+KBFoK0drSNNpC79dpiZeA

    1AMXrj9vZa+LqFRHBRn71IfMmkVn+Sh5SSp46B89kpUBzt+KiSdR9vRIywI2eO6r

    UeABG1ZzVpeKekx7c2SjrX0JLXEoDJsXsGNAMh/N9cMl8aQWbgzQTsTonsKYgvZD

    6sz28snvuG2IGPMCfP7AwoPWc0HQgd2Kl4UO5eTJKPoJMY4PV3Uv0F7b5N7BXJRT

    XuagYEy0xKITjCMizCKpqrIhesJ6qaX/ZbaaIsXjg2bgKHyG8BN3OdKhKHmPGuFp

    v6ph3xGSHpqGOxXvKDJUbc+NG82AA8pkNF/24rgDL8FFRRRQZtLfIRHmcuIrz/Tc

    WUZomDKSmcYTpM6fZPgm57hKLxrQt7V07AMiBQ4PqMf1ASxRMAj7Ckf0PwaY3AMo

    dlOgjjOL49G27lGMJhf+8MjPsfTtg1Aaw5vakJ7lS/kT1/PnBeMjg/Ms4u2lmDHx

    ZwkS1n8ZuMY5bawO4y8YsSXIPT8UDGXp4u2FEzLwzahBFbogz1HDa2b4evR4W+9v

    t5hxnuZIAW/SCm2MztRlfR8oGTx2Aq9YmluU3djXY1aPPMQMt48mVfVDDW7VOzSk

    ht5p4kyvIUJnntScD8b+N/d9NA3LaVOkbxQ2G7pD5rP9M6RJcJ/wd63SzBxnFcAd

    7fQtK8y8pANSupRMQ5xHoddrq68p6uumoK7rGx1Wc5egzYOYxNi4qfmSTPTi2WCs

    WH5E9c7881ntZbqUfjbfUmrhf6WZq/NVDf1zu7uw14eL8wnwA7sjy5B0AwiZMW8K

    XF4nmtVmnX7eIoT5007S15iKVK9d5fo22KMGiHmJTN9sJe4p5BzFnPpo0U0ayVM3

    dhNZgpJySwrdga1d8bXePfDuouMXY084G4SbRizyb3vkxzHGlDw0wzERAxIHZQCT

    drOhAo7S66nbM38CkK1bafnfWxKzFrRtnKw4EThDtHDAvvFm8xcDRpy/umc0nGB7

    6ubT3vJXL7axYK4AsVnKJME4WMHxxURNuqrmLZeK87D26IVE8ajvruJ8tuv7ZmxV

    nc1ST8v5CI7gsxvfku4YbwMWzXFRtOaib9U9dKgzvbGjZBhMvRZBee8LGkAD4kBf

    OiDhhPUHuOqJc+ZLJWk6ocaf7Gp3+7vthrYfffaXSPHhe1zBWStxu79GaUo8DKcX

    bIh6DsODDmQdW2hrOR50+9W4fCgHAgujrvi/+deECDrCITHz7Y2k+DKv7VCIJkCC

    nDi7rnBc7HJj6T/ATP3vCvG9bkDsNyTQV4UoQVU+6dWZQA3PSQbTxUVv4GsEQBeJ

    2qf/015uCUvt42krWxfdbUhc3GRiPYqsMziZ9bnTNBGJ9ZUnaMr+Lx7cOkPOtJlj

    Cubcs40pk6GfZfnaIyd3C4h68i9Fm2A9Dbka0oirKclsVbsHqhjJUrD+Fdq7qi2J

    2A8VzwMSTNt84eebIrOdZtr4Esd6kyLnv8cFm+L0VWcXYrA0ik3ftQyX1mWLqtMV

    2pfas5t0aTsOG4Gp0yPP/ozHT1wUDFKeUFOKNp7TqT4oLoi7Q3hWQmt34xNGQQiR

    zyLOvZhL4TVhE/YGfV9y/j0p2B9P9M8xNXnPgnBK2sg0Jlpx18sNcTz1BM//fVyO

    4Yf8zvkuZbaq9E/LIe6UD0UrJVsA6ziTENlK9oOuTYPngDU0RFQ6YB6IokTSqvRy

    jRhyAbG7E+NHGF5bRnLuIqwWEB+FdRL4bqLQ2vGo0yoJ9pWJVxtA8P+zjkgpSolq

    eS7pk6puuB2L9JmokaOc+V4VngIZoo9JPPvLgBUPXR9Bs9BbDQVKHYOMpz+/LO7U

    /Jk1tPV7SttHNTZ7Gf8a1LLFjyU4kYvZQNKq0FRkKxrZyOKUIgD/uMWi6416NjjC

    pCQuS3Z+a1YUovvZcHEeHwnSUDeJsjPnReANh2agvxJ7sqjuzt4OADZqOMjYh6/K

    N5oN5FryMpncy3lhSzfyMBedj7a00/KVVldLGGADTA65yO0eVOxoYcRfFYf3PhLl

    +WU7+0rOjUC37V6xoqa1xOzPk1Y7yZcDroVrOTcPoZeYiWzFSaEY0e7PVbZO9364

    ufY50IXICf2onNOgCzxqiknEwMUUgk9blaoJ5qA9e88LbGFCxNNxCysebh9ub6cV

    E+jNatajxn76iaRKbnQsvk8eSzE0SWcM+4VTjrP+Q8mdDX6d/2PE1QHaPP2aarU7

    VqYYhbxs

    -----END PUBLIC KEY-----

    '
rules:
- from_block: 5
  whole_channel: true
version: 2
