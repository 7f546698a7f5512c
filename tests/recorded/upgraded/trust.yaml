# A Selvage trust file. Exchange it out of band, and compare the hash that
# `selvage trust show` prints.
version: 2
channel: mychannel
genesis: "ae999c76b6f94707d03640d548772212cc1f0b85d42599621edfd6b68b2af342"
registry: selvage-registry
rollup_deadline_blocks: 10000

# What must be sealed. A rule may also have to_block, msp_ids, algorithms and exempt.
rules:
  - chaincode: orders
    from_block: 1000
    seals: transactions
  - chaincode: asset
    from_block: 1000
    seals: everything
    endorser_msp_ids: [Org1MSP]
  - chaincode: asset
    from_block: 5

# Whose keys count. To replace a root, give it a to_block and add the new one.
roots:
  - msp_id: Org1MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehALEEbNOUtBQ0N+kaeeBUtuxhs6ay+swhmHR+
      Yb3BOou0JZKT8SqyMNH8UGr5PzrnoYvMDYBtIR13bj8OTeN6DWweCgoKoCoq2I7K
      pquxMS5Bbc/qD8B1MxyuzSsOp3tC21pXiYPTIHgSF4eiGMVvUazKSKQP+bEnZC9P
      2O1cZh3lpD5r4A264K036qBYZRUPe0Ozw7BZlSU/hkPQsv6Ls48oIr8+aCnhnI+g
      OqM6iXKmGrPy0skCWjk7AeKwsENrqEWohhcaEtkJi8ciQgY7TsZH5MIwaUamgFDe
      un/1aMoenHV7dqDpahguxTjkget1R6CZ7vG9qvaiksuFESijrohzVb/H0lj+YpeE
      moLRBmeOpANs49Ok5sLD7XZfOB/rWKmbsNQUpk7DUuV/dKc2Oi8wGiWBDrOLescF
      SzUY7AC2bpbwYBVZdPPdxFRviKo4AWkTNxEEn3H5FUf3Qw0KkYtU8DnT+Gh1UV04
      55R13QeDu1g0ux6kCi6DVGMo+6fo0bqR8Pt3b42VjMpf/GTbZMNcJHspCVqEJcyi
      vrT0hZotC8/KaWBBGj0daKwPnfnsyqHj817IDPMuPTVczHgEIqLZwJNV5bWtvOF1
      048ZYkQhRUH1MWTkc/zOtRKPW8yJ7KVhhIhvloSe8iQdFO2QmZ0bRYIfiHYMdict
      tQ7thd3KdyVIKZ04/qQHfnwjiWT4zwBV+UE/VR/eMfBiLRuyAZVzfQvNl8vesgMq
      ZW8F7jDYsPVo+IYu01ye8IbRAl+v57LXheebvlfXAya40rf5iOIbg/mNEgWLDCuL
      oEhFNT3NLCrnbetC9qqKwBzZGAI/vuJXUdDCeyL6ooUvrTkYHRugvghwO8Fo1wnt
      1AvjJctMgXIITpnKDNuA2/VLQBrWsHTCiQpzo60KVqbs/EQjs210d3r+HqS1o4Hb
      wugeaVMtJmUKlCyNUisQb0sR2/dfKfcKCjyOWIYlAaLgiZxVikzWBOtisKW/uDxj
      ddUF9PBRcLEkiZ+PdrO1/IaEBYoMB2Kz/ennsr30zzH7jvGPGCfqGzskJNKdzphk
      em/PHNasDVrcNSYnaHYfWs+HvHZu16yIoNvx2RGUqn86+D/G8aSBktaIAI8MxmaJ
      +ywRc9DUr/S10J1ILm/jLaoPvUU8XdFVZ+W0heqTaRTMPQLhN1mcQUWDrkF+NBcb
      g69ZDYYRK8bKVGLUV0sG7WmVqhiSKxKN0Lr7Zt7NEt/lRNP50BXIXPFympp7vnhs
      pgk6CilaLR2U90i2tWXLLLMKIReOFpK1PgElLonwfwe5G5QuvXoiFEFWGvlsQjhb
      ObrTQYOXGNk+wkLqztn7ut4LdotMqMlDrHCgNGYUyF9spjBHEFVIY4xR2YPGdOLR
      jGwMslqUAFJHNNDMOYpkeqIE1o/CKWFPKsCa8J646XqgrajtU5vw8pu4u4Q+Tijy
      FEGKOpcyo6fgPF62wQWe4DSdi7harAOPTn+vE6AON4XoPX1Hql0voaOTA3TYFiU2
      G3EazDa7n6ULLvzjdMviI+58PZxYD3mDEpEBbu9RFDz0uZcnREBEu9UKXNWIFJB0
      8TZJARNl09m9yIUFndfJHT6LpzL8xzHkUcfwngbvwhT1qwS2FmXSiWb6u/cc6dfV
      ufB1/IGa0Brunp4NaDVymuFMwRrZb5WLw1q4wlaYK8Qaym8B03x5828xxP8KwoQc
      FAVYLiA7bKNU16RZCTUxWxN6Yj4HPxWaBbm8Bsx8ezEu0IdXIbtdQ6hfgV08FyKx
      fdAM63QMsGNqcp0s0Yh5WsOjaWahHmN6pppAoTExwHsXRa63UXV7gHdPouZHmFSy
      rxp9Xjh7nU1JCAPF38dOQMlCCSDWs2zksfv3TLzxoiZJGbWrdhwI35OaACkX2a/n
      cdnBa3BIcQuIv8hAEuUHe08OI1AunFlV2ls1dMawo3aBJiReacCe7ibAgcxj5XXE
      oY9hTHYXtZfXnjZN3Mdj38hBM4TDaq3DNik11yLZhyb5f0L+vpFOwKNNzy5D0Fzw
      ygYKr+hH0qd2OuJu+U4O2DoX6Y48vtTVSKYnzn6L8aYhC8Yu2cXO+OfFgg/9Qh9Q
      +Ar+x9VDxogdZK9NhV0aRUMi0KhdKGyEGreCSko0E+Yka55PMTgQaFmG37Tz8Kxi
      DLxpjYV0XJHv6zCeRPDTvDmdKQvoJ4pTn7RiCNehEoNPsVDgBaig38yRc29rLTSN
      WmNEghZRbgMh4qWAUIzf3sYx6z+ErP6iPTf62FHPJsk80bTA48x30nP9BEHUhR0Z
      QgamoQP2JhJpRnh+xMS6IachRXI6L8d2/d8ISJ/gEymrZxv4UFGSVLCd3yGJSmhS
      9xrhc6k1klDKaTKt8iEApV0aDxruKSmm5cYr5ZQBVhLlotYK/PdzdlISMz+i5Vt/
      j9ZXy3pIrCMoLuAPpnL5xCBusiI87bOBRrdrkZTh6cQp9B7iUAR75LjpNApghFEQ
      AKoOvwuZS4MSyGbLWP55V4kzXX0dKUO3tjpmgZI7xgswytXQcR2c/oY6IUxGazsf
      Vsye7NReRrVzrS2SRPFQLXoZ+tXcaKurDH8304QLzyMSHCq296QFqMfSuHzCVDTs
      x4LE+qpt
      -----END PUBLIC KEY-----
  - msp_id: Org2MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehANlYdqamQRs2PIUGzadbFkmvleJdYKoYIAey
      jLrqoKUHVrp0AZ58quPGHQIc3KtYfTcQnSw5WVf702A9lHXbqQQk5wxvzelRS8E8
      W92lINlOq625NOa7nXSrTe5LN1gzhPLe1yxRC2GIp7ji7gFMy6+6Z0w1NuVfHysP
      JAogJEcRwbpb0cyKKhhOpwFWCj9H9hvc0xAuL0rCPXWMlrCGBltjVS4latfOd82b
      gkp0v65m33O+M5PF5cTqK2AO59jPPgqkN/BJLKXspxEj+RHV99fUCiMlGG/a+G5A
      oHMJ/+Eok4OhnhIan8V5EP71tTzB0moEP7PLiNV3FB9cbzaurPegb6JYmjU3l3Pa
      yB1mwDHaiN/9fldS+hYjGVph8VF7Ua+SAIxaHYnmyqlhczEo98vJzEme6xhn7oW3
      pu+Al9qa+q2N6Ru1P4IwJJDXWhsV10PPjPQPbxRrQvu1dEQ57UGMdIK295Eea0vs
      7Oyl0QZm8mJ2yAND/09abxv5BVlY8Fg18osWZ9ER1KSrJovLO4Y/Jz4rd5+zEMq8
      M5/bXxEGDJ6zaBG0QSN5NWCkZpd6KunaCX2W2/9X278tKvhHXWdt4KR0qCgI9RvF
      HOUroy5uFO2WiZnUFlNMbnzIGyVkfl24EIVoGNG1jwg9orPVbrQo9ey5HbZLqt/y
      hzVT/z2sjFcrHuOPsHb7OjwP2g8/KpitqCwj7aDBAA/rHXPYvOkI2bE3jYXNiBtO
      fFbodFzxwO0i99Sx57hST20VIAyB2wvADPAyG54Vg9R6AgmV87WmgptZoQVtLWJA
      Va2dR2zNss3GQB+shCL9QgPPGA5uY+EP/peYFHribo03wzGbEp+TSxpDabHR7vf5
      0dwfYx6cHR2nDdjBexrnLyq7b747qasdmHAaC8H8fvCbwHkkhlamb8vTa69MKdxd
      M4XsSeWVkddOTNLFPKmtig8tG7zR9NHua4cc7jwoGHg4P6SiE3lgDqu+VXRzY6uZ
      /IQWi+gbSQCJVm5g8a9/0dYtKgrUTdVfYTMzONuU3ZgDcfhJWP1epmwuKffiRylK
      Dp9SJ9WYVuJUDtcquCpWYbqpJgkpucXI36b6eGxKBShkHCiUYS6Ixq42TeX2Nd98
      ew/mzK9kqsWDqsBHBGui+gDVEZN2gW5UWVd6Erxv2PQ4CnxOkkHqLe24YwSq7o2o
      zu7d/vba5VCvZmZLbVAm5i3cEAAGyC6mLpPEi5Xouo2L5DDq2KqCT+lQLH8S+QZ3
      +Xhe5aRMtyqU0x/tEKHVT8i6aiIE5gI3kso+kqu5pBij1q0lR36CM8pX0rC8Iwgk
      lnEljh0M9NjaRVu26NqCLcf+oeRkMug4cNU0jjWT0EQ8O02m/eAM9vT5/RgD7H8J
      pT/+UcT6eq07ZEzeZekRNjYyaQ+mQsK1TBx8pvS97oubyaaFDYOIprKHiwT6VHH0
      V1P2qsV7essknRCg8X5dCuqh7GBKUdUromimPEjqUHnmCVTJD99e+KPsBv3PaGZw
      35OkPY2xUdsiT7gm/AC1P8H5s7qFd89la9xrGZI1Evjk7VSBDgnpws1GOMqRhPoB
      8eyDOoG0RWG41Pycxw1KxQN2XeZvBJUWyPsTULBv9GQJY+jFtcXZANonL92ItMnV
      Nu8LGICw6fZo2Rx8LyP/UOwH1k4Ckz3GOqqfVkr86F+xn+/UprBN4a3kGPOv3ReR
      NIhX97CV5alZ+j/KB8OJSmmLUTpqMTnEYYdCimTiWexWCKkAu/ppVFPE2DJk5HjB
      dL2/TmFhTn+0XIhULBaV4N8+efwlu5RBLuyNPpUYTa3BSxFw1pbcIkXaHory1KH2
      6AYTYzwCrErnvQpJCd5EUzL5zDD/Z13qAAEd6MkMoSr4i27DRB+RcqL7ogTKv3gY
      7RBEuicvuGh528ch9HFaza8xvvmdtUzeAsHtiS8llacB/V0lDPv2142/CPwGrpFC
      k/1P8NmJRK1Jjvh57JV2sJwgFjxu9wpyk/m9HePKZKDa/vuU8gZ3a5tpGdBnkxrh
      iAYEX02ZUyyPAXjsxeVcXKcn6VLVYr9YHhzzB94Lapgv51yeZDBfLy1jTZOWzi7x
      uYfIRPt7QpTDI2/97mDg26q+645JQlU7uICb9POaWmYOjKWDj3hDXtLAC43cpEY7
      TMmQhHN9mQ/s/ercIBAT/T417ff2zKTKim4G9dZguBg7sP11o3c4Not5A8L8BX49
      UUA4bgCnOPAU5/pvLntXuvG3MgObdgdTLI/zWcLUUYTK+Xa8g1kbroyklWPF1gTt
      DAvRS2OOwK4O8M44UpZKyiHluMi8sKJHB327ZhORlN2aKO0cDQ883eJvCDgMikmv
      plivaQfhr44YsjkTk5TUC/S1JB9eOYO4ey8jrBD/SBmRxP7L/N9gTNeq7513h+11
      BM+GJy6xXEojjPxiDdkuLGgxRSxJV9Tl7lwHJYFJzs+STi+K/3V/3GMHgkNKoIg5
      LJgo1SPcRpntFYiw+63HV57pR+emvVawNqgvA9ciiSjBdi2aTBLrCwv6fxcOKEXP
      f+V0kVKNB+KxIVVYr/a/QvynlsJzT8EvdgPf/k45ydT6ts7e9rt5UVn43jXSD7Zx
      EBwmouCS
      -----END PUBLIC KEY-----
